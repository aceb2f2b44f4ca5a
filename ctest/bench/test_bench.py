"""kerf-bench, as a user runs it. No test depends on a timing that noise could change."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

BENCH, KERF = os.environ["KERF_BENCH"], os.environ["KERF_LIBRARY"]
FIXTURES = Path(__file__).parent
TRACE, SAVED = FIXTURES / "program.trace", FIXTURES / "version1.json"
GEMM = "kerf: cblas_dgemm layout=C transa=N transb=N m={0} n={0} k={1} alpha=1 lda={0} ldb={1}"
GEMM += " beta=1 ldc={0}\n"
TINY = ("--match", "dgemm NN 4x4x4")


def mock(name):
    return f"{os.environ['MOCKS']}/lib{name}.so"


PLAIN = mock("mock_none")


class Bench(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def run_tool(self, *words, status=0, tool=BENCH, stdin=None, **variables):
        done = subprocess.run(
            [tool, *words],
            input=stdin,
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def measure(self, *words, **how):
        """The finished process, with the JSON that it wrote as `saved`."""
        done = self.run_tool("--seconds=0.0002", "--json=out.json", *words, **how)
        done.saved = json.loads((self.folder / "out.json").read_text())
        return done

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents.encode() if type(contents) is str else contents)
        return name


def statuses(saved, library=-1):
    return [case["results"][library]["status"] for case in saved["cases"]]


def weights(saved):
    return {case["label"]: case["weight"] for case in saved["cases"]}


class Libraries(Bench):
    def test_a_slow_peer_loses_by_name(self):
        done = self.measure(*TINY, "Snail=" + mock("mock_slow"))
        names = [library["name"] for library in done.saved["libraries"]]
        self.assertEqual(names, ["Kerf", "Kerf again", "Snail"])
        kerf, _, snail = done.saved["cases"][0]["results"]
        self.assertGreaterEqual(snail["median"], 300e-6)
        self.assertGreater(kerf["block"], 10 * snail["block"])
        self.assertGreaterEqual(len(kerf["seconds"]), 9)
        self.assertRegex(done.stdout, r"Snail +1 of 1 .* \d{3,}\.\d\dx\n")
        self.assertIn("Noise floor", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_each_case_is_also_set_against_its_fastest_peer(self):
        saved = json.loads(SAVED.read_text())
        del saved["trace"]
        saved["libraries"].append(saved["libraries"][2] | {"name": "Other"})
        times = [(2, 5), (16, 4), (None, 1)]
        for case, peers in zip(saved["cases"], times, strict=True):
            timed = case["results"][0]
            case["results"] = [
                timed | {"seconds": [time] * 5} if time else {"status": "missing", "detail": ""}
                for time in (1, 1, *peers)
            ]
        table = self.run_tool("--load", self.write("two.json", json.dumps(saved))).stdout
        self.assertRegex(table, r"Each case's fastest +3 of 3 +1.00x +4.00x +2.00x\n")
        self.assertNotIn("fastest", self.run_tool("--load", SAVED).stdout)

    def test_a_noisy_case_is_measured_again_and_marked(self):
        done = self.measure(*TINY, mock("mock_erratic"))
        result = done.saved["cases"][0]["results"][-1]
        self.assertTrue(result["noisy"])
        self.assertRegex(done.stdout, r"%\* +\d+x\n")
        # The check, then three attempts of three trials, each with a call to warm up.
        self.assertEqual(done.stderr.count("erratic call"), 1 + 3 * 3 * 2)

    def test_a_flaw_is_named_and_the_run_goes_on(self):
        trace = GEMM.format(96, 200) + GEMM.format(8, 8) + "kerf: ddot_ n=4 incx=1 incy=1\n"
        for flaw, status, complaint in [
            ("wrong", "wrong", "is wrong on dgemm NN 96x96x200: element (41, 17) is off by 1e-06"),
            ("crash", "crashed", "crashed on dgemm NN 96x96x200: Segmentation fault"),
            ("hang", "hung", "hung on dgemm NN 96x96x200: no answer"),
        ]:
            peer, timeout = mock("mock_" + flaw), "--timeout=" + ("3" if flaw == "hang" else "60")
            done = self.measure("--trace=-", timeout, peer, stdin=trace, status=1)
            self.assertIn(f"mock_{flaw} {complaint}", done.stdout)
            self.assertEqual(statuses(done.saved), [status, "ok", "missing"])
            self.assertEqual(statuses(done.saved, 0), ["ok"] * 3)

    def test_a_factorization_is_judged_by_its_residual(self):
        trace = "kerf: dgetrf_ m=96 n=96 lda=99\nkerf: dgetrf_ m=9 n=8 lda=9\n"
        trace += "kerf: dpotrf_ uplo=L n=2 lda=2\n"
        done = self.measure("--trace=-", PLAIN, mock("mock_wrong"), stdin=trace, status=1)
        self.assertIn("mock_wrong is wrong on dgetrf_ 96x96 lda=99: P L U = A is off", done.stdout)
        self.assertEqual(statuses(done.saved), ["wrong", "ok", "missing"])
        self.assertEqual(statuses(done.saved, 2), ["ok", "ok", "missing"])
        self.assertEqual(statuses(done.saved, 0), ["ok"] * 3)

    def test_the_first_library_is_not_taken_on_trust(self):
        words = ("--trace=-", "--kerf", mock("mock_wrong"), PLAIN)
        done = self.measure(*words, stdin=GEMM.format(96, 200), status=1)
        found = [result["status"] for result in done.saved["cases"][0]["results"]]
        self.assertEqual(found, ["wrong", "wrong", "ok"])

    def test_only_peers_can_be_excused(self):
        words, trace = ("--trace=-", "--excuse-peers"), GEMM.format(96, 200)
        done = self.measure(*words, mock("mock_wrong"), stdin=trace)
        self.assertIn("mock_wrong is wrong on dgemm", done.stdout)
        self.measure(*words, "--kerf", mock("mock_wrong"), PLAIN, stdin=trace, status=1)

    def test_other_names_for_the_routines_are_found(self):
        done = self.measure("--fuzz=40", "--match=gemm", mock("only_fortran"), mock("only_scipy"))
        self.assertEqual({*statuses(done.saved, 2), *statuses(done.saved, 3)}, {"ok"})

    def test_conditions_are_equal_whatever_the_environment(self):
        spoilers = {"KERF_VERBOSE": "1", "KERF_DEVICE": "cuda", "LD_PRELOAD": KERF}
        others = {"MKL_NUM_THREADS": "7", "BENCHMARK_FILTER": "x", "BENCHMARK_REPETITIONS": "0"}
        told = self.measure(*TINY, PLAIN, MOCK_TELLS="1", **spoilers, **others).stderr.splitlines()
        self.assertIn("cpus=1", told)
        for library in ("KERF", "OPENBLAS", "MKL", "BLIS", "OMP"):
            self.assertIn(library + "_NUM_THREADS=1", told)
        self.assertEqual([line for line in told if line.startswith((*spoilers, "kerf: "))], [])

    def test_others_are_stopped_during_a_turn_and_none_outlives_an_interrupt(self):
        command = [BENCH, "--suite=dgemm", "--match=96x96", mock("mock_hang")]
        default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
        with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=default) as tool:
            self.assertEqual(tool.stderr.readline(), b"hanging\n")
            family = [stat for stat in processes() if stat[1] == str(tool.pid)]
            tool.send_signal(signal.SIGINT)
        self.assertEqual(sorted(stat[0] == "T" for stat in family), [False, True, True])
        sessions, deadline = {stat[3] for stat in family}, time.monotonic() + 30
        while any(stat[3] in sessions and stat[0] != "Z" for stat in processes()):
            self.assertLess(time.monotonic(), deadline)

    def test_installed_libraries_are_found_once_each_and_kerf_is_no_peer(self):
        (self.folder / "lib").mkdir()
        (self.folder / "lib/libopenblas.so.0").symlink_to(PLAIN)
        (self.folder / "lib/libblis.so.4").symlink_to(PLAIN)
        shutil.copy(KERF, self.folder / "lib/libblas.so.3")
        peers = self.measure(*TINY, CONDA_PREFIX=str(self.folder)).saved["libraries"][2:]
        paths = [peer["path"] for peer in peers]
        self.assertEqual(paths.count(os.path.realpath(PLAIN)), 1)
        self.assertEqual(len(paths), len(set(paths)))
        self.assertEqual([peer for peer in peers if peer["name"].startswith("Kerf")], [])

    def test_a_moved_installation_finds_its_own_kerf(self):
        (self.folder / "a/b/bin").mkdir(parents=True)
        tool = shutil.copy(BENCH, self.folder / "a/b/bin")
        self.assertIn("--kerf", self.run_tool(*TINY, tool=tool, status=2).stderr)
        libdir = (self.folder / "a/b/bin" / os.environ["LIBDIR_FROM_BINDIR"]).resolve()
        libdir.mkdir(parents=True, exist_ok=True)
        own = shutil.copy(KERF, libdir / "libkerf.so.0")
        saved = self.measure(*TINY, PLAIN, tool=tool).saved
        self.assertEqual(saved["libraries"][0]["path"], str(own))


def processes():
    """The state, parent, group and session of each process."""
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            yield path.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue


class Traces(Bench):
    def test_calls_are_weighted_and_the_rest_is_skipped_or_named(self):
        done = self.measure("--trace", TRACE, KERF)
        expected = {
            "dgemm row NT 2x3x4 alpha=0.7 lda=5 ldb=6 beta=0.7 ldc=7": 3,
            "dtrsm_ LUNN 8x4": 2,
            "chpmv_ L 2 alpha=0.7 incx=-1 beta=0 incy=3": 1,
        }
        self.assertEqual(weights(done.saved), expected)
        self.assertIn("Not replayed: 1 x dgemm: lda is too small\n", done.stdout)
        self.assertIn("Not replayed: 1 x sgemm_pack_get_size: a size query\n", done.stdout)
        self.assertEqual(done.stderr, "")

    def test_a_query_is_left_out_and_any_workspace_is_the_same_call(self):
        call = "kerf: dgeqrf_64_ m=9 n=4 lda=9 lwork={}\n"
        done = self.measure("--trace=-", KERF, stdin="".join(map(call.format, (-1, 4, 128))))
        self.assertEqual(weights(done.saved), {"dgeqrf_ 9x4": 2})
        self.assertIn("Not replayed: 1 x dgeqrf: a workspace query\n", done.stdout)
        self.assertEqual((statuses(done.saved), done.stderr), (["ok"], ""))

    def test_other_encodings_and_line_ends_read_the_same(self):
        expected = weights(self.measure("--trace", TRACE, KERF).saved)
        text = TRACE.read_text().split("\n", 2)[2].replace("\n", "\r\n").rstrip()
        for encoding in ("utf-8-sig", "utf-16"):
            done = self.measure("--trace", self.write("trace", text.encode(encoding)), KERF)
            self.assertEqual((weights(done.saved), done.stderr), (expected, ""))

    def test_a_damaged_call_is_named_by_its_line(self):
        good = GEMM.format(4, 4)
        damaged = [good[:50] + "\n", good.replace("m=4", "m=four"), good.replace("gemm", "gem")]
        damaged += [good.replace(" k=4", ""), good.replace("\n", " x=1\n"), good[:14] + good]
        done = self.measure("--trace=-", PLAIN, stdin="hello\n\n" + good + "".join(damaged))
        self.assertEqual(re.findall(r"line (\d+): damaged", done.stderr), list("456789"))
        self.assertIn("'m=four' has no readable value", done.stderr)
        self.assertIn("Not replayed: 6 x damaged lines", done.stdout)
        self.assertEqual(weights(done.saved), {"dgemm NN 4x4x4": 2})

    def test_every_routine_that_kerf_traces_is_replayed(self):
        program = [sys.executable, "-B", FIXTURES / "call_everything.py"]
        traced = os.environ | {"KERF_VERBOSE": "1"}
        trace = subprocess.run(
            program, env=traced, capture_output=True, text=True, check=True
        ).stderr
        done = self.measure("--trace=-", mock("only_scipy"), stdin=trace)
        left_out = done.saved["trace"]["left_out"]
        reasons = {reason.partition(": ")[2] for reason in left_out}
        self.assertEqual(reasons, {"a size query", "its groups count instead"})
        self.assertEqual(done.saved["trace"]["calls"] + sum(left_out.values()), trace.count("\n"))
        self.assertGreater(
            len({label.split()[0].rstrip("_") for label in weights(done.saved)}), 180
        )
        self.assertEqual({*statuses(done.saved, 0), *statuses(done.saved)}, {"ok"})


class SavedRuns(Bench):
    def test_version_1_loads_with_its_totals(self):
        table = self.run_tool("--load", SAVED).stdout
        self.assertRegex(table, r"dgemm NN 8x8x8 +1000 +10.2 +100 ns +2.0% +1.00x +300 ns")
        self.assertRegex(table, r"Peer +2 of 3 +500 us +200 us +2.50x")

    def test_a_run_reads_back_as_it_was_shown_and_saved(self):
        done = self.measure("--trace", TRACE, mock("only_scipy"))
        again = self.run_tool("--load=out.json", "--json=again.json")
        self.assertEqual(again.stdout, done.stdout)
        self.assertEqual(json.loads((self.folder / "again.json").read_text()), done.saved)
        self.assertEqual(sorted(os.listdir(self.folder)), ["again.json", "out.json"])

    def test_a_failed_write_leaves_the_old_file(self):
        self.write("out.json", "old")
        limited = ("-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh", BENCH)
        done = self.run_tool(*limited, "--load", SAVED, "--json=out.json", tool="sh", status=2)
        self.assertIn("cannot write out.json: File too large", done.stderr)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])

    def test_deep_nesting_is_refused(self):
        for opening, closing in ("[", "]"), ('{"format":', "}"):
            deep = '{"format":' + opening * 500_000 + "1" + closing * 500_000 + "}"
            done = self.run_tool("--load", self.write("deep.json", deep), status=2)
            self.assertIn("nested more than 32 levels", done.stderr)

    def test_two_builds_in_one_run(self):
        words = (*TINY, "--tolerance=300")
        worse = self.measure(*words, "--kerf", mock("mock_slow"), "--before", KERF, status=1)
        self.assertIn("Regression: dgemm NN 4x4x4", worse.stdout)
        better = self.measure(*words, "--before", mock("mock_slow"))
        self.assertIn("0 regressed and 1 improved", better.stdout)

    def test_the_earlier_run_may_come_through_a_pipe(self):
        done = self.run_tool("--load", SAVED, "--before=/dev/stdin", stdin=SAVED.read_text())
        self.assertIn("0 regressed and 0 improved", done.stdout)

    def test_two_saved_runs(self):
        slower = json.loads(SAVED.read_text())
        for result in slower["cases"][1]["results"][:2]:
            result["seconds"] = [1.5 * seconds for seconds in result["seconds"]]
        words = ("--load", self.write("slower.json", json.dumps(slower)), "--before", SAVED)
        found = re.findall("Regression: .*", self.run_tool(*words, status=1).stdout)
        self.assertEqual(found, ["Regression: dgemm NN 64x64x64: 10.0 us -> 15.0 us (+50%)"])
        self.assertIn("0 regressed", self.run_tool(*words, "--tolerance=60").stdout)
        slower["cases"][1] |= {"yardstick_low": 3e-5, "yardstick_high": 3e-5}
        self.write("slower.json", json.dumps(slower))
        self.assertIn("Undecided: dgemm NN 64x64x64:", self.run_tool(*words).stdout)

    def test_the_plot_has_a_rising_curve_for_each_library(self):
        saved = json.loads(SAVED.read_text()) | {"source": "suite <mine> & yours"}
        self.run_tool("--load", self.write("run.json", json.dumps(saved)), "--plot=plot.svg")
        svg = ElementTree.parse(self.folder / "plot.svg")
        self.assertLess(
            {"Kerf", "Peer", "8", "64"}, {text.text for text in svg.findall(".//{*}text")}
        )
        peer, kerf = (
            [[float(part) for part in point.split(",")] for point in line.get("points").split()]
            for line in svg.findall(".//{*}polyline")[:2]
        )
        self.assertTrue(kerf[0][0] == peer[0][0] < kerf[1][0])
        self.assertTrue(kerf[1][1] < peer[1][1] < kerf[0][1] < peer[0][1])


class CommandLine(Bench):
    def test_progress_shows_on_a_terminal(self):
        ours, theirs = pty.openpty()
        command = [BENCH, *TINY, "--seconds=0.0002", PLAIN]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        self.assertIn(b"\r[1/1] dgemm NN 4x4x4", os.read(ours, 999))

    def test_the_manual_has_every_option(self):
        manual = (Path(__file__).parents[2] / "docs/measuring.md").read_text()
        options = set(re.findall(r"--\w+", self.run_tool("--help").stdout))
        self.assertEqual(
            options - {"--help", "--version"} - set(re.findall(r"--\w+", manual)), set()
        )

    def test_bad_input_names_its_cause(self):
        saved = SAVED.read_text()
        later = self.write("later.json", saved.replace('"version": 1', '"version": 2'))
        for words, cause in [
            (["--sweet"], "no option --sweet"),
            (["--suite"], "--suite needs a value"),
            (["--suite=huge"], "no suite 'huge'; there are quick, "),
            (["--threads=1.5"], "--threads takes a whole number"),
            (["--threads=1024"], "may use only"),
            (["--seconds=nan"], "--seconds takes a number"),
            (["--fuzz=3", "--suite=quick"], "cannot go with"),
            (["--seed=3"], "--seed needs --fuzz"),
            (["--match=qgemm"], "no case has 'qgemm'"),
            (["./absent.so"], "cannot use ./absent.so: .*No such file"),
            (["libm.so.6"], "it has no BLAS routine"),
            (["--trace=absent"], "cannot read absent: No such file"),
            (["--trace=."], "Is a directory"),
            (["--trace", self.write("empty", "hello\n")], "no call to replay.*KERF_VERBOSE=1"),
            (["--json=absent/out.json"], "cannot write absent/out.json"),
            (["--trace=empty", "--plot=./empty"], "would destroy the trace"),
            (["--json=new", "--plot=./new"], "would destroy saved results"),
            (["--load=empty", "--plot=empty"], "would destroy saved results"),
            (["--before=empty", "--plot=empty"], "would destroy saved results"),
            (["--load=empty", "--json=empty", *TINY], "would destroy the cases that do not match"),
            (["Peer=empty", "--json=empty"], "would destroy a library"),
            (["--before", self.write("old", "\x7fELF"), "--json=old"], "would destroy a library"),
            (["--load", later], "version 2, and this kerf-bench reads only version 1"),
            (["--load", self.write("cut.json", saved[:300])], "cannot load cut.json: .*line"),
            (["--load", self.write("other.json", "[]")], "kerf-bench did not write it"),
            (["--suite=level1", "--before", SAVED], "shares no case"),
        ]:
            done = self.run_tool(*words, status=2)
            self.assertRegex(done.stderr, "^kerf-bench: .*" + cause)
            self.assertEqual(done.stdout, "")


if __name__ == "__main__":
    unittest.main()
