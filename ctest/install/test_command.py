"""The command kerf-blas and what came with it, from the wheel of `make wheel`."""

import contextlib
import os
import pty
import signal
import subprocess
import textwrap
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

from outside import CLEAN
from test_pip import Environment, built

# One call that Kerf serves. Importing NumPy makes no dgemm.
PRODUCT = "import numpy as np; a = np.eye(9); a @ (a + 1)\n"
# The counts of the wheels' OpenBLAS.
COUNTS = """
import kerf_blas, threadpoolctl
def show():
    found = threadpoolctl.threadpool_info()
    print(*(one["num_threads"] for one in found if one["internal_api"] == "openblas"), end=", ")
"""
CPUS = len(os.sched_getaffinity(0))


class Command(Environment):
    @classmethod
    def setUpClass(cls):
        """The classes share the module's environment, which is not activated."""

    def write(self, name, code):
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(code))
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def start(self, *arguments, variables=None, **options):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [self.work / self.folder / "bin/kerf-blas", *arguments],
            cwd=self.work,
            env=CLEAN | (variables or {}),
            text=True,
            **{"stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe} | options,
        )

    def finish(self, process, text=None):
        with process:
            try:
                output, errors = process.communicate(text, timeout=120)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def kerf_blas(self, *arguments, status=0, **options):
        done = self.finish(self.start(*arguments, **options))
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start_and_await(self, *arguments, **options):
        """Returns once the program is running. It sleeps, and says which signal stops it."""
        os.mkfifo(self.work / "ready")
        self.addCleanup((self.work / "ready").unlink)
        code = f"""
            import signal, sys, time
            def stop(number, frame):
                sys.exit(print("stopped by", number))
            signal.signal(signal.SIGINT, stop), signal.signal(signal.SIGTERM, stop)
            {PRODUCT}
            open("ready", "w").close()
            for _ in range(2000): time.sleep(0.1)
            """
        process = self.start(*arguments, self.write("app.py", code), **options)
        (self.work / "ready").read_text()
        return process


def setUpModule():
    wheel = built("*.whl")
    Command.work = Path(unittest.enterModuleContext(TemporaryDirectory(prefix="kerf-user-")))
    Command.create(wheel, "numpy", "scipy", "joblib", "threadpoolctl")


class Programs(Command):
    def assert_traced(self, *arguments):
        done = self.kerf_blas(*arguments, variables={"KERF_VERBOSE": "1"})
        self.assertIn("kerf: cblas_dgemm", done.stderr)
        return done

    def command(self, name, text):
        self.write(f"{self.folder}/bin/{name}", text).chmod(0o755)

    def test_a_script_a_module_and_code_run_on_kerf(self):
        self.write("app.py", PRODUCT)
        self.write("folder/__main__.py", PRODUCT)
        for program in "app.py", "-m app", "-I app.py", "folder":
            self.assert_traced(*program.split())
        self.assert_traced("-c", PRODUCT)

    def test_a_command_of_the_environment_comes_before_one_on_the_path(self):
        self.assert_traced("python3", "-c", PRODUCT)
        prefix = self.kerf_blas("python3", "-c", "import sys; print(sys.prefix)").stdout
        self.assertEqual(prefix, f"{self.work / self.folder}\n")

    def test_a_command_need_not_be_in_python(self):
        self.command("tool", '#!/bin/sh\n"$(dirname "$0")/python" -c "$1"; echo "$2"')
        for name in "tool", f"{self.folder}/bin/tool":
            self.assertEqual(self.assert_traced(name, PRODUCT, "--help").stdout, "--help\n")
        self.assertEqual(self.kerf_blas("sh", "-c", "yes | head -n 1").stderr, "")

    def test_a_file_comes_before_a_command_and_a_plain_folder_does_not(self):
        self.command("tool", "#!/bin/sh\necho command")
        (self.work / "tool").mkdir()
        self.assertEqual(self.kerf_blas("tool").stdout, "command\n")
        (self.work / "tool").rmdir()
        self.write("tool", "print('script')")
        done = self.kerf_blas("tool")
        self.assertEqual(done.stdout, "script\n")
        self.assertRegex(done.stderr, r"running \./tool, and not .*/bin/tool")

    def test_a_subcommand_comes_before_a_file(self):
        self.write("disable", "print('script')")
        self.assertEqual(self.kerf_blas("disable").stdout, "Kerf is disabled.\n")
        self.assertEqual(self.kerf_blas("./disable").stdout, "script\n")

    def test_each_mistake_is_named(self):
        self.command("broken", "#!/no/such/shell")
        for arguments, status, message in (
            ("compare", 2, "name a program"),
            ("compare -u", 2, "name a program"),
            ("compare status", 2, "write ./status"),
            ("compare --rounds 1 app.py", 2, "2 or more, not '1'"),
            ("compare --rounds=x app.py", 2, "2 or more, not 'x'"),
            ("compare --summary app.py", 2, "--summary is not an option here"),
            ("--sumary app.py", 2, "--sumary is not an option here"),
            ("missing.py", 2, "can't open file"),
            ("compare missing.py", 2, "there is no file missing.py"),
            ("notes.ipynb", 2, "put `jupyter execute` before notes.ipynb"),
            ("missing", 127, "missing is not a script in this folder, or a command"),
            ("broken", 126, "cannot run"),
            ("compare broken", 126, "cannot run"),
        ):
            with self.subTest(arguments):
                self.assertIn(message, self.kerf_blas(*arguments.split(), status=status).stderr)

    def test_status_covers_pytorch_only_if_it_is_there(self):
        self.assertNotIn("PyTorch", self.kerf_blas("status").stdout)
        # The real one takes gigabytes.
        self.write("stand-in/torch.py", "from numpy import eye, arange, linalg; __version__ = 9")
        said = self.kerf_blas("status", variables={"PYTHONPATH": "stand-in"}).stdout
        self.assertIn("PyTorch 9 uses its own BLAS now, and Kerf once", said)

    def test_enable_warns_of_a_throw_away_environment(self):
        self.addCleanup(self.kerf_blas, "disable")
        self.write(f"{self.folder}/CACHEDIR.TAG", "As in each of uv's environments.")
        self.assertEqual(self.kerf_blas("enable").stderr, "")
        cache = self.write("CACHEDIR.TAG", "As in the cache of uvx.")
        self.assertIn("throw-away environment", self.kerf_blas("enable").stderr)
        cache.unlink()
        settings = self.work / self.folder / "pyvenv.cfg"
        self.addCleanup(settings.write_text, settings.read_text())
        settings.write_text(settings.read_text() + "extends-environment = /a/project/.venv\n")
        self.assertIn("throw-away environment", self.kerf_blas("enable").stderr)


class Compare(Command):
    def compare(self, *arguments, **options):
        return self.kerf_blas("compare", "--rounds=2", *arguments, **options)

    def logged(self, code):
        """A script whose runs each add the value of `entry` to a log, and a way to read that."""
        log = self.write("log", "")
        script = self.write("app.py", f"{code}\nprint(entry, file=open('log', 'a'))")
        return script, lambda: log.read_text().splitlines()

    def test_the_table_parts_what_kerf_serves_from_the_rest(self):
        self.write("app.py", PRODUCT * 3 + "np.linalg.eigvals(a)")
        done = self.compare("-m", "app")
        self.assertRegex(done.stderr, r"^This will run `-m app` 5 to 9 times")
        self.assertIn("Run 9 of 9", done.stderr)
        times = r"( +[\d.]+ [mu]?s){2} +(within noise|too brief|[\d.]+x)\n"
        self.assertRegex(done.stdout, f"Whole program{times}")
        self.assertIn("Both sides set OPENBLAS_THREAD_TIMEOUT", done.stdout)
        served, rest = done.stdout.split("Not served by Kerf:")
        self.assertRegex(served, f"dgemm +3 +3{times}")
        self.assertRegex(rest, f"dgeev +2 +2{times}")

    def test_the_sides_take_turns_and_differ_only_in_kerf(self):
        self.enable()
        script, log = self.logged(
            PRODUCT + "import kerf_blas, os, sys\n"
            "entry = kerf_blas.is_active(), os.getenv('OPENBLAS_THREAD_TIMEOUT'), sys.argv[1:]"
        )
        self.compare(script, "a b", "--rounds", variables={"KERF_DISABLE": "1"})
        turns = [False] + [True, False, False, True] * 2
        self.assertEqual(log(), [str((is_on, "17", ["a b", "--rounds"])) for is_on in turns])

    def test_whole_times_come_from_runs_that_count_nothing(self):
        script, log = self.logged(
            PRODUCT + "entry = 'kerf_timing' in open('/proc/self/maps').read()"
        )
        self.compare("python", script)
        self.assertEqual(log(), ["True"] + ["False"] * 4 + ["True"] * 4)

    def test_both_sides_get_kerfs_thread_count(self):
        script, log = self.logged(
            "import numpy, threadpoolctl\n"
            "entry = max(one['num_threads'] for one in threadpoolctl.threadpool_info())"
        )
        self.compare(script, variables={"KERF_NUM_THREADS": "1"})
        self.assertEqual(set(log()), {"1"})

    def test_every_run_gets_the_same_input(self):
        text = "line\n" * 100_000  # More than a pipe holds.
        script, log = self.logged("import sys; entry = len(sys.stdin.read())")
        self.finish(self.start("compare", "--rounds", "2", script, stdin=subprocess.PIPE), text)
        with self.write("input", text).open() as file:
            self.compare(script, stdin=file)
        self.assertEqual(log(), [str(len(text))] * 10)

    def test_an_input_that_never_ends_is_not_awaited(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        self.assertIn("Whole program", self.compare("-c", "pass", stdin=reading).stdout)

    def test_a_program_with_no_calls_is_told_from_one_with_no_python(self):
        self.assertIn("\n\nThe program made no call", self.compare("-c", "print(1)").stdout)
        self.assertIn("\n\nNo Python of this run loaded Kerf", self.compare("true").stdout)

    def test_a_failure_is_shown_and_passed_on(self):
        code = "import sys; print('out'); print('why', file=sys.stderr); sys.exit(7)"
        done = self.compare("-c", code, status=7)
        self.assertRegex(done.stderr, "out\nwhy\n.* failed with Kerf off, with status 7")
        self.assertEqual(done.stdout, "")
        for number in signal.SIGSEGV, signal.SIGKILL:
            crash = (
                f"import kerf_blas, os; kerf_blas.is_active() and os.kill(os.getpid(), {number})"
            )
            done = self.compare("-c", crash, status=-number)
            self.assertIn(f"failed with Kerf on, with signal {number.name}", done.stderr)

    def test_ctrl_c_ends_it_even_if_the_program_exits_well(self):
        def as_in_a_terminal():
            os.setsid()
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A script's background jobs ignore it.

        process = self.start_and_await("compare", preexec_fn=as_in_a_terminal)
        os.killpg(process.pid, signal.SIGINT)
        done = self.finish(process)
        self.assertEqual(done.returncode, -signal.SIGINT)
        self.assertRegex(done.stderr, r"warm the caches\n.* was interrupted\.\n$")

    def test_in_a_terminal_progress_is_one_line(self):
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        self.compare("-c", "pass", stderr=its, stdin=its, variables={"TERM": "xterm"})
        os.close(its)
        shown = b""
        with contextlib.suppress(OSError):  # A terminal's end is an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
        self.assertIn(b"\r\x1b[KRun 5 of 5", shown)
        self.assertEqual(shown.count(b"\n"), 2)


class Report(Command):
    """From made-up figures, so that nothing depends on a clock."""

    def report(self, off, on, rows_off="[]", rows_on="[]"):
        code = f"""
            from kerf_blas._comparison import Side, report
            from kerf_blas._counting import Counts, Row
            off = Side({off}, [Counts({rows_off}, 1, 0, 0) for seconds in {off}])
            on = Side({on}, [Counts({rows_on}, 1, 0, 0) for seconds in {on}])
            print(*report(off, on, off.counts[0]), sep="\\n")
            """
        return self.script(code)

    def test_only_a_difference_beyond_the_noise_is_claimed(self):
        for off, on, verdict, cell in (
            ([4, 4.1, 3.9], [2, 2.1, 1.9], "takes 50% less time", "2.00x"),
            ([4, 4.1, 3.9], [5, 5.1, 4.9], "takes 25% more time", "0.80x"),
            ([4, 5, 3], [3, 4, 2], "noise, which is 57%. Try more --rounds", "within noise"),
            ([4, 4, 4], [3.95, 3.95, 3.95], "noise, which is 2%.\n", "within noise"),
            ([4, 5, 3] * 6, [3, 4, 2] * 6, "takes 25% less time", "1.33x"),
        ):
            with self.subTest(off=off, on=on):
                rows = "[Row('dgemm', True, 1, seconds)]"
                said = self.report(off, on, rows, rows)
                self.assertIn(verdict, said)
                self.assertRegex(said, f"(?s)Whole program[^\n]* {cell}\n.*dgemm[^\n]* {cell}\n")

    def test_many_routines_fit_one_screen_with_the_costliest_first(self):
        rows = "[Row(f'dsyevd{n}', n % 2 == 1, 10**6, n) for n in range(1, 60)]"
        lines = self.report([100, 200], [100, 200], rows, rows).splitlines()
        self.assertLessEqual(len(lines), 22)
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertRegex(
            "\n".join(lines), r"(?s)Served.*:\n +dsyevd59 .* 24 others.*:\n +dsyevd58 "
        )

    def test_a_routine_that_is_served_in_part_says_so(self):
        on = "[Row('sdot', True, 1, 1), Row('sdot', False, 3, 1)]"
        said = self.report([1, 1], [1, 1], "[Row('sdot', False, 4, 4)]", on)
        self.assertRegex(said, r"Not served by Kerf:\n +sdot \(25% served\) +4 +4 +4.00 s +2.00 s")

    def test_a_routine_that_took_almost_no_time_gets_no_ratio(self):
        said = self.report([1, 1], [1, 1], "[Row('sdot', 0, 1, 2e-5)]", "[Row('sdot', 1, 1, 1e-4)]")
        self.assertRegex(said, r"sdot +1 +1 +20.0 us +100 us +too brief")

    def test_long_runs_with_few_calls_serve_for_both_purposes(self):
        code = """
            from kerf_blas._compare import is_distorted
            from kerf_blas._counting import Counts, Row
            for calls, inner_calls in (10**3, 0), (10**8, 0), (10**3, 10**9):
                print(is_distorted(60, Counts([Row("ddot", True, calls, 1)], 1, inner_calls, 0)))
            """
        self.assertEqual(self.script(code).split(), ["False", "True", "True"])


class Summary(Command):
    def test_children_count_in_one_total_however_they_start_and_end(self):
        code = f"""
            import joblib, multiprocessing, os, subprocess, sys
            def work(unused=None):
                {PRODUCT}
            if __name__ == "__main__":
                work()
                for method in "fork", "spawn", "forkserver":
                    pool = multiprocessing.get_context(method).Pool(1)
                    pool.map(work, range(10))
                    pool.terminate()
                os.wait() if os.fork() else (work(), os._exit(0))
                joblib.Parallel(2)(joblib.delayed(work)() for _ in range(100))
                subprocess.run([sys.executable, "-c", {PRODUCT!r}])
            """
        (self.work / "temporary").mkdir()
        script = self.write("app.py", code)
        said = self.kerf_blas("--summary", script, variables={"TMPDIR": "temporary"}).stderr
        self.assertEqual(said.count("summary:"), 1)
        self.assertRegex(said, r"dgemm +yes +133 ")
        (self.work / "temporary").rmdir()  # It must be empty.

    def test_it_is_printed_however_the_program_ends(self):
        for ending, status in ("os._exit(3)", 3), ("os.abort()", -signal.SIGABRT):
            done = self.kerf_blas(
                "--summary", "-Ic", f"{PRODUCT}import os; {ending}", status=status
            )
            self.assertRegex(done.stderr, r"dgemm +yes +1 ")

    def test_a_signal_reaches_the_program(self):
        process = self.start_and_await("--summary")
        process.terminate()
        done = self.finish(process)
        self.assertEqual((done.returncode, done.stdout), (0, f"stopped by {signal.SIGTERM}\n"))
        self.assertRegex(done.stderr, r"dgemm +yes +1 ")

    def test_the_function_starts_counting_and_says_so(self):
        code = f"""
            import kerf_blas, multiprocessing
            def work():
                {PRODUCT}
                import scipy.linalg
                scipy.linalg.schur(a)
            if __name__ == "__main__":
                {PRODUCT}
                assert "kerf_timing" not in open("/proc/self/maps").read()
                first = kerf_blas.summary()
                assert not first.rows and "counting starts now" in repr(first)
                work()
                child = multiprocessing.get_context("spawn").Process(target=work)
                child.start(), child.join()
                kerf_blas.deactivate()
                a @ (a + 1)
                table = kerf_blas.summary()
                assert list(table) == sorted(table.rows, key=lambda row: -row.seconds)
                print(sorted(row[:3] for row in table if row.routine.startswith("dge")))
                print(table, table._repr_html_())
            """
        said = self.script(code)
        self.assertIn("[('dgees', False, 4), ('dgemm', False, 1), ('dgemm', True, 2)]", said)
        self.assertRegex(said, r"\n +dgees +no +4 +[\d.]+ [mu]?s +[\d.]+%")
        self.assertIn("<tr><td>dgees</td><td>no</td><td>4</td>", said)
        self.assertNotIn("counting starts now", said)

    def test_under_the_option_the_function_has_the_calls_so_far(self):
        code = PRODUCT + "import kerf_blas; print(kerf_blas.summary())"
        self.assertRegex(self.kerf_blas("--summary", "-c", code).stdout, r"dgemm +yes +1 ")

    def test_a_name_cannot_write_html(self):
        code = """
            from kerf_blas._counting import Counts, Row
            from kerf_blas._summary import Summary
            print(Summary(Counts([Row("<b>", True, 1, 0)], 1, 0, 0))._repr_html_())
            """
        self.assertIn("<td>&lt;b&gt;</td>", self.script(code))

    def test_a_child_that_outlives_the_run_writes_to_no_other_file(self):
        code = f"""
            import os, subprocess, sys
            from kerf_blas._counting import TallyFile
            with TallyFile() as gone:
                pass
            with TallyFile() as other:
                assert other.path == gone.path
                command = [sys.executable, "-c", "import kerf_blas;" + {PRODUCT!r}]
                subprocess.run(command, env=os.environ | gone.variables, check=True)
                print(other.read().rows)
            """
        self.assertEqual(self.script(code), "[]\n")


@unittest.skipIf(CPUS < 2, "OpenBLAS's own count would be 1")
class Threads(Command):
    def counts(self, code, **variables):
        """Each OpenBLAS has 2 threads by itself."""
        return self.script(COUNTS + textwrap.dedent(code), OPENBLAS_NUM_THREADS=2, **variables)

    def test_one_thread_holds_each_openblas_whenever_it_loads(self):
        limit = "kerf_blas.set_num_threads(1)"
        for at in range(3):
            steps = ["import numpy", "import scipy.linalg"]
            steps.insert(at, limit)
            code = "; ".join([*steps, "show(); kerf_blas.set_num_threads(0); show()"])
            self.assertEqual(self.counts(code), "1 1, 2 2, ", code)

    def test_the_variable_does_too(self):
        code = "import scipy.linalg; show(); kerf_blas.set_num_threads(2); show()"
        code += "; kerf_blas.set_num_threads(0); show()"
        self.assertEqual(self.counts(code, KERF_NUM_THREADS=1), "1 1, 2 2, 1 1, ")
        late = f"import scipy.linalg{COUNTS}show()"
        self.assertEqual(self.script(late, KERF_NUM_THREADS=1), "1 1, ")

    def test_no_library_is_raised_above_its_own_count(self):
        code = """
            import numpy
            threadpoolctl.threadpool_limits(1)
            for count in 2, 0:
                kerf_blas.set_num_threads(count)
                show()
            """
        self.assertEqual(self.counts(code), "1, 1, ")

    def test_threadpoolctl_still_sets_and_restores(self):
        code = """
            import numpy
            kerf_blas.set_num_threads(1)
            with threadpoolctl.threadpool_limits(2):
                import numpy.random  # Libraries that come must not bring the limit back.
                show()
            show()
            kerf_blas.set_num_threads(0)
            show()
            with threadpoolctl.threadpool_limits(1):
                kerf_blas.set_num_threads(1)
            kerf_blas.set_num_threads(0)
            show()
            print(kerf_blas.get_num_threads())
            """
        self.assertEqual(self.counts(code), "2, 1, 2, 2, 2\n")

    def test_pytorch_and_mkl_are_held_once_their_constructors_have_run(self):
        # As in conda, PyTorch's first count is MKL's.
        self.write(
            "mkl.c",
            """static int count;
            __attribute__((constructor)) static void start(void) { count = 2; }
            int mkl_serv_get_max_threads(void) { return count; }
            void mkl_serv_set_num_threads(int wanted) { count = wanted; }""",
        )
        self.write(
            "torch.c",
            """static int count;
            int mkl_serv_get_max_threads(void);
            __attribute__((constructor)) static void start(void) {
              count = mkl_serv_get_max_threads();
            }
            int _ZN2at15get_num_threadsEv(void) { return count; }
            void _ZN2at15set_num_threadsEi(int wanted) { count = wanted; }""",
        )
        shared = "cc -shared -fPIC -Wl,--no-as-needed"
        self.sh(f"{shared} mkl.c -o mkl.so && {shared} torch.c ./mkl.so -o torch.so")
        self.sh(f"{shared} ./torch.so -o module.so")
        code = """
            import ctypes
            kerf_blas.set_num_threads(1)
            module = ctypes.CDLL("./module.so")
            for _ in range(2):
                print(module._ZN2at15get_num_threadsEv(), module.mkl_serv_get_max_threads())
                kerf_blas.set_num_threads(0)
            """
        self.assertEqual(self.counts(code), "1 1\n2 2\n")


if __name__ == "__main__":
    unittest.main()
