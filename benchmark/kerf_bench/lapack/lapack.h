// What sets LAPACK's routines apart: their inputs must mean something, and are overwritten.
#pragma once

#include <optional>
#include <span>

#include "../data.h"

namespace kerf::bench {

std::span<const Entry> lapack_table();

// How far beyond the diagonal they begin: 1 for those that made the second diagonal of gebrd.
Index shift_of_reflectors(const Call& call);
// The sizes that follow from the jobs of eigenvalues and singular values.
std::optional<Index> spectral_size(const Call& call, std::string_view name);
Index least_lwork(const Call& call);
// Each library is given the workspace that it asks for, so all that are enough count as the same.
void forget_workspace(Call& call);
// What is invalid, beyond the rules that the BLAS has too; or empty.
std::string obstacle_in_lapack(const Call& call);

// The same valid inputs for a check and for timing, in place and in the originals.
void fill_for_lapack(const Operands& operands, std::byte* memory);

// What is wrong with the outputs of one call; or empty.
std::string fault_in_lapack(const Operands& operands, const std::byte* memory);

}  // namespace kerf::bench
