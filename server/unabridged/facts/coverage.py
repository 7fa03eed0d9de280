"""Which commands are checks, what each one runs, and whether one run covers another."""

import re

from msgspec import Struct
from msgspec.structs import replace

from unabridged.caching import cached_by_arguments
from unabridged.facts.paths import is_within, resolve
from unabridged.facts.shell import Command, Effect
from unabridged.facts.types import CheckKind
from unabridged.text.sentences import word_set

TEST, LINT, BUILD = CheckKind.TEST, CheckKind.LINT, CheckKind.BUILD


def _table(**names: str) -> dict[str, CheckKind]:
    return {name: CheckKind(kind) for kind, listed in names.items() for name in re.split(r",\s+", listed)}


_RUNNERS = _table(
    test="""pytest, py.test, unittest, jest, vitest, mocha, ava, rspec, phpunit, pest, ctest, tox, nox, bats,
        go test, cargo test, cargo nextest, bun test, deno test, mix test, dotnet test, swift test, dart test,
        flutter test, rails test, playwright test, cypress run, node --test, invoke-pester, zig test""",
    lint="""eslint, oxlint, stylelint, pylint, flake8, mypy, pyright, basedpyright, shellcheck, rubocop, phpstan,
        staticcheck, lint-imports, svelte-check, ruff check, ruff format, ruff, ty check, biome check, biome lint,
        biome ci, go vet, golangci-lint run, cargo clippy, cargo check, cargo fmt, mix credo, mix dialyzer, mix format,
        deno lint, deno check, dart analyze, flutter analyze, pre-commit run, terraform validate, prettier, black""",
    build="""tsc, tsgo, vue-tsc, javac, rustc, gcc, g++, clang, ninja, xcodebuild, webpack, go build, cargo build,
        mix compile, dotnet build, swift build, vite build, next build, docker build, cmake --build, zig build""",
)
_FORMATTERS = frozenset({"ruff format", "cargo fmt", "mix format", "prettier", "black"})  # Checks only if asked.
_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_TASK_RUNNERS = _PACKAGE_MANAGERS | word_set(
    "bazel composer gmake gradle gradlew just make mise mvn mvnw nx poe rake sbt task turbo"
)
_INTERPRETERS = re.compile(r"python[\d.]*|py|node|bash|sh|zsh|ruby|pwsh")
_TASK_WORDS = _table(
    test="test, tests, runtests, e2e, spec, verify, ci, coverage",
    lint="lint, check, checks, typecheck, tsc, validate, precommit, analyze, vet, clippy",
    build="build, compile, assemble, package",
)
_SCRIPT_NAME = re.compile(r"(?:run[-_]?)?(tests?|lint|check|build|ci)")
_NOT_A_RUN = frozenset({"watch", "dev", "serve", "clean", "install", "setup", "ui", "deploy", "list", "seed", "db"})
_NO_VERDICT = word_set("""
    --help --version --collect-only --co --list --listTests -list --list-tests --no-run --watch --dry-run --init
    --showConfig --fixtures --exit-zero --print-config --just-print
""")
# How a run reports, or when it gives up, makes no difference to what a pass has covered.
_IDLE_FLAGS = re.compile(
    r"-[qvxs]+|-r[a-zA-Z]{1,3}|--(?:|quiet|verbose|silent|exitfirst|bail|no-header|no-?color|no-?capture|noEmit|run"
    r"|pretty|disable-warnings|no-cov|coverage|runInBand|no-daemon|stacktrace|info|showlocals|fix|write|no-fail-fast"
    r"|show-error-codes|no-cache|force|no-coverage|continue|locked|offline)"
)
_IDLE_OPTIONS = word_set("""
    --tb --maxfail --color --reporter --durations --timeout -timeout -count -n -j --jobs --cov --cov-report -o
    --output-format --console --maxWorkers --junitxml --max-diagnostics --log-level
""")
_FILTERS = word_set("""
    -k -m -run -t -g --grep --testNamePattern --test-name-pattern --testPathPattern --deselect --ignore --tests
    --exclude --only --skip -Dtest
""")
_FILTER_FLAGS = frozenset({"--lf", "--last-failed", "--onlyChanged", "--changed", "--failed", "-short", "--lib"})
_TASK_OPTIONS = frozenset({"--filter", "-F", "--workspace", "-w", "-x", "-f", "-pl", "-p"})
_FOLDER_OPTIONS = frozenset({"-C", "--prefix", "--cwd", "--dir", "--directory"})
_EXPLICIT_PACKAGES = ("go ", "golangci-lint ")  # These check one folder unless told `./...`.
_COMPILES_AS = {"go test": ["go build"], "cargo test": ["cargo check"], "cargo build": ["cargo check"]}
_WHOLE_PROGRAMS = frozenset({"tsc", "tsgo", "vue-tsc"})  # Naming a file makes these ignore their settings.


class CheckScope(Struct, frozen=True):
    """What a run was asked to check."""

    kind: CheckKind
    runner: str  # Such as `pytest`, `go test`, or `npm test` for that script under any package manager.
    folder: str
    is_script: bool = False  # The project decides what it runs.
    targets: frozenset[str] = frozenset()  # Resolved. Empty means all that the runner finds in the folder.
    filters: frozenset[str] = frozenset()  # Each leaves some of those out.
    options: frozenset[str] = frozenset()  # Whatever else may matter: variables, workspaces, unknown flags.
    is_unclear: bool = False  # An operand may be the value of an unknown flag.

    def covers(self, other: "CheckScope") -> bool:
        """Whether a run of this that passes has run all of `other`."""
        if (self.runner, self.options) != (other.runner, other.options) or not self.filters <= other.filters:
            return False
        if self.folder != other.folder and (self.is_script or not self.targets):
            return False
        if self.targets == other.targets:
            return True
        if self.is_unclear or other.is_unclear or self.runner in _WHOLE_PROGRAMS:
            return False
        mine, theirs = self.targets or {self.folder}, other.targets or {other.folder}
        return all(any(self._holds(target, each) for target in mine) for each in theirs)

    def _holds(self, target: str, other: str) -> bool:
        if self.runner.startswith(_EXPLICIT_PACKAGES):
            return other == target or (target.endswith("...") and is_within(other, target[:-3].rstrip("/")))
        return is_within(other, target) or other.startswith((f"{target}::", f"{target}[", f"{target}:"))


@cached_by_arguments()
def scope_of(command: Command, folder: str) -> CheckScope | None:
    """None for a command that is no check."""
    if command.effect is Effect.READS or not _NO_VERDICT.isdisjoint(command.words):
        return None
    return _scope(command.words, folder, command.telling_settings)


def implied_scopes(scope: CheckScope) -> list[CheckScope]:
    """What must have gone well for a run to pass."""
    targets = scope.targets if scope.runner.startswith(_EXPLICIT_PACKAGES) else frozenset()
    return [
        replace(scope, kind=_RUNNERS[runner], runner=runner, targets=targets, filters=frozenset())
        for runner in _COMPILES_AS.get(scope.runner, ())
    ]


def _scope(words: tuple[str, ...], folder: str, settings: frozenset[str]) -> CheckScope | None:
    for length in (2, 1):
        if (runner := " ".join(words[:length])) in _RUNNERS and len(words) >= length:
            if runner in _FORMATTERS and not any(word.startswith("--check") for word in words):
                return None
            rest = words[length:]
            rest = rest[1:] if rest[:1] in (("run",), ("discover",)) else rest
            return _with_arguments(CheckScope(_RUNNERS[runner], runner, folder, options=settings), rest)
    if words[0] in _TASK_RUNNERS:
        return _task(words, folder, settings)
    script, *arguments = words[1:] if _INTERPRETERS.fullmatch(words[0]) and words[1:] else words
    name, dot, _ = script.replace("\\", "/").rpartition("/")[2].partition(".")
    if script.endswith("manage.py") and arguments[:1] == ["test"]:
        return _with_arguments(CheckScope(TEST, "manage.py test", folder, True, options=settings), tuple(arguments[1:]))
    if dot and (named := _SCRIPT_NAME.fullmatch(name)):
        return CheckScope(
            _TASK_WORDS[named[1]], resolve(folder, script), "", True, options=settings | {" ".join(arguments)}
        )
    return None


def _task(words: tuple[str, ...], folder: str, settings: frozenset[str]) -> CheckScope | None:
    """`npm run lint`, `make test` and their like."""
    program, rest = words[0], list(words[1:])
    is_package_script, names, options = program in _PACKAGE_MANAGERS, list[str](), set(settings)
    while rest and not (names and is_package_script) and rest[0] != "--":
        word = rest.pop(0)
        flag, equals, value = word.partition("=")
        if flag in _FOLDER_OPTIONS:
            folder = resolve(folder, value if equals or not rest else rest.pop(0))
        elif flag in _TASK_OPTIONS or flag == "workspace":
            options.add(f"{flag} {value if equals or not rest else rest.pop(0)}")
        elif word.startswith("-") or equals:
            options |= set() if _IDLE_FLAGS.fullmatch(word) or word.startswith("-j") else {word}
        elif word not in ("run", "run-script", "exec") and not word.isdigit():
            names.append(word)
    if is_package_script and names and (direct := _scope((*names, *rest), folder, frozenset(options))):
        return direct
    if is_package_script and names == ["ci"] and "run" not in words:  # It installs.
        return None
    kinds = [kind for name in names if (kind := _task_kind(name))] or [BUILD] * (program == "make" and not names)
    if not kinds:
        return None
    runner = " ".join(["npm" if is_package_script else program, *names])
    scope = CheckScope(TEST if TEST in kinds else kinds[-1], runner, folder, True, options=frozenset(options))
    return _with_arguments(scope, tuple(rest))


def _task_kind(name: str) -> CheckKind | None:
    parts = [part.lower() for part in re.findall(r"e2e|[A-Z]?[a-z]+", name)]
    if "." in name or "/" in name or not _NOT_A_RUN.isdisjoint(parts):
        return None
    return next((_TASK_WORDS[part] for part in parts if part in _TASK_WORDS), None)


def _with_arguments(scope: CheckScope, words: tuple[str, ...]) -> CheckScope:
    targets, filters, options, is_unclear = set(), set(), set(scope.options), False
    rest = list(words)
    while rest:
        word = rest.pop(0)
        flag, equals, value = word.partition("=")
        takes_next = not equals and bool(rest) and not rest[0].startswith("-")
        if not word.startswith("-"):
            targets.add(resolve(scope.folder, word))
        elif word in _FILTER_FLAGS:
            filters.add(word)
        elif flag in _FILTERS or flag in _IDLE_OPTIONS:
            value = rest.pop(0) if takes_next else value
            filters |= {f"{flag} {value}"} if flag in _FILTERS else set()
        elif flag == "-s" and scope.runner == "unittest":  # The folder to start from.
            continue
        elif not _IDLE_FLAGS.fullmatch(flag):
            options.add(word)
            is_unclear |= takes_next
    return replace(
        scope, targets=frozenset(targets), filters=frozenset(filters), options=frozenset(options), is_unclear=is_unclear
    )
