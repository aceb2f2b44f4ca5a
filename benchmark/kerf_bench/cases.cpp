#include "cases.h"

#include <cmath>

#include "lapack/lapack.h"
#include "text.h"

namespace kerf::bench {
namespace {

std::vector<Index> sizes_of(const Call& call) {
  std::vector<Index> sizes;
  for (const std::string_view name : split("m n k nrhs rows cols"))
    if (call.routine->has(name)) sizes.push_back(call.get(name));
  return sizes;
}

}  // namespace

void fit_leading_dimensions(Call& call, Index padding) {
  const Operands operands(call);
  for (const Operand& array : operands.arrays) call.set(array.ld_name, array.least_ld() + padding);
  call.set("lwork", least_lwork(call));
  for (const char* name : {"lrwork", "liwork"}) call.set(name, 1);
  if (call.get("range", 'I') != 'I')
    for (const char* name : {"il", "iu"}) call.set(name, 1);
}

std::string Case::label() const {
  std::string text = call.routine->name + (call.is_fortran ? "_" : "");
  if (call.get("layout") == 'R') text += " row";
  if (!call.flags().empty()) text += " " + call.flags();
  const char* separator = " ";
  for (const Index extent : sizes_of(call)) {
    text += separator + std::to_string(extent);
    separator = "x";
  }

  Call usual = call;
  for (const char* name : {"alpha", "beta", "incx", "incy", "itype", "il", "iu"})
    usual.set(name, 1);
  for (const char* name : {"ao", "bo"}) usual.set(name, 0);
  for (const char* name : {"kl", "ku", "stridea", "strideb", "stridec", "batch_size", "k1", "k2"})
    usual.set(name, -1);
  Call dense = call;
  dense.set("lda", 1);  // That of laswp gives its rows too.
  fit_leading_dimensions(dense);
  for (const char* name : {"lda", "ldb", "ldc", "ld", "ldv", "ldt", "ldwork", "ldz", "ldu", "ldvt"})
    usual.set(name, dense.get(name));
  const std::string line = call.text(), usual_line = usual.text();
  const auto words = split(line), usual_words = split(usual_line);
  for (std::size_t at = 0; at < words.size(); ++at)
    if (words[at] != usual_words[at])
      text += " " + std::string(words[at].substr(0, words[at].find("+0i")));
  return misalignment == 0 ? text : text + format(" offset=%ld", misalignment);
}

Row Case::empty_row() const {
  Row row{label(), call.text(), series, size, call.flops(), weight};
  if (!series.empty()) return row;
  const std::vector<Index> sizes = sizes_of(call);
  row.series = call.routine->name + (sizes.size() > 1 ? ", n the mean size" : "");
  row.size = 1;
  for (const Index extent : sizes) row.size *= std::pow(double(extent), 1 / double(sizes.size()));
  return row;
}

}  // namespace kerf::bench
