// Machines that are not this one: their topology, their quotas, and the plans that they get.
#include "driver/runtime/machine/topology.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "driver/gemm/planner/threading.h"
#include "driver/runtime/machine/cpu_quota.h"
#include "test/support/environment.h"

namespace kerf::test {
namespace {

CpuSet cpus_below(int count) {
  CpuSet cpus;
  for (int cpu = 0; cpu < count; ++cpu) cpus.add(cpu);
  return cpus;
}

class FakeFiles : public testing::Test {
 protected:
  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }
  int quota() const { return cpu_quota((root / "cgroup").c_str(), root.c_str()); }
  void TearDown() override { std::filesystem::remove_all(root); }

  const std::filesystem::path root = testing::TempDir() + "kerf-" + std::to_string(getpid());
};

TEST_F(FakeFiles, TheTightestVersion2QuotaCounts) {
  EXPECT_EQ(quota(), 0);
  write("cgroup", "0::/outer/inner");
  write("outer/inner/cpu.max", "max 100000");
  EXPECT_EQ(quota(), 0);
  write("outer/cpu.max", "250000 100000");
  EXPECT_EQ(quota(), 3);
  write("outer/inner/cpu.max", "5000 100000");
  EXPECT_EQ(quota(), 1);
}

TEST_F(FakeFiles, AVersion1ContainerSeesOnlyItsRoot) {
  write("cgroup", "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\ndamaged\n0::/");
  write("cpu,cpuacct/cpu.cfs_period_us", "100000");
  write("cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(quota(), 0);
  write("cpu,cpuacct/cpu.cfs_quota_us", "400000");
  EXPECT_EQ(quota(), 4);
}

TEST_F(FakeFiles, AVersion1MountMayNameItsControllersInEitherOrder) {
  write("cpuacct,cpu/cpu.cfs_period_us", "100000");
  write("cpuacct,cpu/cpu.cfs_quota_us", "300000");
  write("cgroup", "4:cpu,cpuacct:/");
  EXPECT_EQ(quota(), 3);
  std::filesystem::rename(root / "cpuacct,cpu", root / "cpu,cpuacct");
  write("cgroup", "4:cpuacct,cpu:/");
  EXPECT_EQ(quota(), 3);
}

TEST_F(FakeFiles, WithoutHwlocTheKernelTellsCoresAndCaches) {
  Topology topology;
  EXPECT_FALSE(topology.read_from_sysfs(root.c_str()));
  EXPECT_EQ(topology.cores_in(cpus_below(8)), 8);
  write("present", "0-7");
  for (int cpu = 0; cpu < 8; ++cpu) {
    const std::string folder = "cpu" + std::to_string(cpu);
    write(folder + "/topology/thread_siblings_list",
          std::to_string(cpu % 4) + "," + std::to_string(cpu % 4 + 4));
    write(folder + "/cache/index3/shared_cpu_list", cpu % 4 < 2 ? "0-1,4-5" : "2-3,6-7");
  }
  ASSERT_TRUE(topology.read_from_sysfs(root.c_str()));
  EXPECT_EQ(topology.cores_in(cpus_below(8)), 4);
  EXPECT_EQ(topology.l3_groups_in(cpus_below(8)), 2);
  EXPECT_EQ(topology.l3_groups_in(cpus_below(2)), 1);
  EXPECT_EQ(topology.l3_group_of(6, cpus_below(8)), 1);
}

#ifdef KERF_HWLOC
TEST(Topology, HwlocTellsTheNodesWithinAPackage) {
  const auto topology = std::make_unique<Topology>();
  ASSERT_TRUE(topology->read_from_hwloc("package:2 group:2 [numa] core:4 pu:2"));
  for (int cpu = 0; cpu < 32; ++cpu) EXPECT_EQ(topology->node_of(cpu), cpu / 8 * 8);
}
#endif

// Of dense doubles, with A by columns.
Shape dgemm_shape(const Context& context, Index m, Index n, Index k, bool b_along_k = false) {
  return {m,
          n,
          k,
          {false, m},
          {b_along_k, b_along_k ? k : n},
          8,
          context.gemm<double>().blocking,
          &context.tuning};
}

#ifdef KERF_HWLOC

// Gives a task to whichever core is free first, as claiming does.
void assign(std::vector<double>& loads, Index area) {
  *std::ranges::min_element(loads) += static_cast<double>(area);
}

// How many elements of C each core computes, counting those of a slice of k for their share.
std::vector<double> loads_of(const Shape& s, const Plan& plan, int cores) {
  std::vector<double> loads;
  for (int team = 0; team < plan.teams; ++team) {
    const TeamShare share = share_of_team(s, plan, team);
    std::vector<double> own(cores / plan.teams);
    for (const Range block : share.columns)
      for (const Range rows : share.rows)
        for (const Range columns : Partition::into(block, share.across, s.blocking.nr))
          assign(own, rows.size() * columns.size());
    loads.insert(loads.end(), own.begin(), own.end());
  }
  if (plan.teams != 0) return loads;
  loads.resize(cores);
  const Regions regions = regions_of(s, plan);
  for (Index task = 0; task < plan.summation.slices * regions.count(); ++task)
    assign(loads, regions.rows_of(task % regions.count()).size() *
                      regions.columns_of(task % regions.count()).size());
  for (double& load : loads) load /= static_cast<double>(plan.summation.slices);
  return loads;
}

TEST(ManyCores, EveryCoreGetsItsShareAndPanelsStayWithinAnL3) {
  struct Machine {
    const char* description;
    int cores, groups;
  };
  constexpr Machine kMachines[] = {{"pack:2 l3:8 core:8 pu:2", 128, 16},
                                   {"pack:2 l3:1 core:64 pu:2", 128, 2},
                                   {"pack:2 l3:3 core:6 pu:2", 36, 6}};
  constexpr Index kSizes[][3] = {{8000, 8000, 8000},  {4001, 5003, 3000},  {20'000, 3000, 512},
                                 {3000, 30'000, 256}, {400'000, 16, 1000}, {24, 500'000, 500},
                                 {12'000, 12'000, 32}};
  for (const auto& [description, cores, groups] : kMachines) {
    Topology topology;
    ASSERT_TRUE(topology.read_from_hwloc(description));
    const CpuSet cpus = cpus_below(2 * cores);
    ASSERT_EQ(topology.cores_in(cpus), cores);
    ASSERT_EQ(topology.l3_groups_in(cpus), groups);
    // A thread joins the team with its L3's number, and only a team shares panels.
    for (int cpu = 0; cpu < 2 * cores; ++cpu)
      ASSERT_EQ(topology.l3_group_of(cpu, cpus), cpu / (2 * cores / groups));
    int with_teams = 0;
    for (const Candidate& candidate : candidates()) {
      for (const auto& [m, n, k] : kSizes) {
        for (const bool b_along_k : {false, true}) {
          SCOPED_TRACE(testing::Message() << description << ", " << candidate.context->name << ": "
                                          << m << " × " << n << " × " << k << ", " << b_along_k);
          const Shape given = dgemm_shape(*candidate.context, m, n, k, b_along_k);
          const Plan plan =
              make_plan(given, choose_summation(given), {{32 << 10, 1 << 20}, cores, groups});
          with_teams += plan.teams != 0;
          EXPECT_TRUE(plan.teams == 0 || plan.teams == groups);
          const std::vector<double> loads =
              loads_of(plan.summation.swapped ? given.swapped() : given, plan, cores);
          const double mean = static_cast<double>(m * n) / cores;
          EXPECT_NEAR(std::accumulate(loads.begin(), loads.end(), 0.0), mean * cores, 1);
          EXPECT_LE(std::ranges::max(loads), 1.1 * mean);
          EXPECT_GE(std::ranges::min(loads), 0.9 * mean);
        }
      }
    }
    EXPECT_GT(with_teams, 0);
  }
}

#endif

// They may be on different L3s without knowing it, so they should write no line in common.
TEST(TwoThreads, TakeWholeColumnsOfASquareAndPackApart) {
  for (const Candidate& candidate : candidates()) {
    for (const Index order : {200, 256, 500, 1000}) {
      SCOPED_TRACE(testing::Message() << candidate.context->name << ", order " << order);
      const Shape s = dgemm_shape(*candidate.context, order, order, 128);
      const Plan plan = make_plan(s, choose_summation(s), {{32 << 10, 512 << 10}, 2, 1});
      EXPECT_EQ(plan.teams, 0);
      EXPECT_EQ(regions_of(s, plan).rows_of(0).size(), order);
    }
  }
}

TEST(ManyCores, TeamsGetEqualPartsOfATriangle) {
  constexpr Index kOrder = 9000;
  for (const Uplo part : {Uplo::kLower, Uplo::kUpper}) {
    for (const int groups : {2, 4, 16}) {
      Shape s = dgemm_shape(current_context(), kOrder, kOrder, 2000);
      s.uplo = part;
      const Plan plan = make_plan(s, choose_summation(s), {{}, 128, groups});
      ASSERT_EQ(plan.teams, groups);
      Index total = 0;
      for (int team = 0; team < groups; ++team) {
        const TeamShare share = share_of_team(s, plan, team);
        Index area = 0;
        for (const Range rows : share.rows)
          for (const Range columns : share.columns)
            for (Index j = columns.begin; j < columns.end; ++j)
              area += TriangleMask{part}.from(rows.begin, 0).rows_of(j, rows.size()).size();
        EXPECT_NEAR(area * groups, 0.5 * kOrder * kOrder, 0.05 * kOrder * kOrder);
        total += area;
      }
      EXPECT_EQ(total, kOrder * (kOrder + 1) / 2);
    }
  }
}

}  // namespace
}  // namespace kerf::test
