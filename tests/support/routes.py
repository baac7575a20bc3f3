"""Every way of getting an object file out of passgym. Each takes a source, flags and the passes to
force, which the searches ignore, and returns the object's path."""

import json
import shlex
from pathlib import Path

from helpers import BUILD, CLANG, output
from launching import launch

import passgym


def object_of(source):
    return str(Path(source).with_suffix(".o"))


def command(name, source, flags, *arguments):
    output("passgym", name, source, *arguments, "-o", object_of(source), "--", *flags)
    return object_of(source)


def through_launcher(options, source, flags):
    result = launch(options, "-Oz", *flags, "-c", source, "-o", object_of(source))
    assert result.returncode == 0, result.stderr
    return object_of(source)


def spelled_out(source, flags, passes):
    """The passes as `opt` takes them, with none of the guards."""
    names = [word for word in passes.split() if not word.startswith("-")]
    options = [f"passgym-option<{word[1:]}>" for word in passes.split() if word.startswith("-")]
    env = passgym.PassEnv(objective="size", actions=names, flags=flags, reward="final")
    env.reset(options={"program": source})
    env.multistep(range(len(env.action_names)))
    steps = [step for step in env.pipeline.split(",") if not step.startswith("passgym-protect")]
    text = ",".join(step for step in steps + options if not step.startswith("passgym-conform"))
    return text.replace("passgym-guard<mergefunc>", "mergefunc")


def unguarded(source, flags, passes):
    options = [word for word in passes.split() if word.startswith("-")]
    front_end = [*CLANG, "-Oz", *flags, "-w", "-Xclang", "-disable-llvm-passes", "-c"]
    output(*front_end, "-emit-llvm", source, "-o", "raw.bc")
    plugin = f"-load-pass-plugin={BUILD}/lib/passgym-plugin.so"
    output("opt", plugin, f"-passes={spelled_out(source, flags, passes)}", "raw.bc", "-o", "opt.bc")
    for_llvm = [word for option in options for word in ("-mllvm", option)]
    output(*front_end, *for_llvm, "opt.bc", "-o", object_of(source))
    return object_of(source)


def apply(source, flags, passes):
    return command("apply", source, flags, f"--passes={passes}")


def replay(source, flags, passes):
    arguments = [f"--passes={passes}", "-o", object_of(source), "--", *flags]
    report = json.loads(output("passgym", "apply", "--json", source, *arguments))
    Path(object_of(source)).unlink()
    output("bash", "-o", "pipefail", "-c", report["command"])
    return object_of(source)


def gym(source, flags, passes):
    env = passgym.PassEnv(objective="size", actions=passes.split(), flags=flags)
    env.reset(options={"program": source})
    for action in range(len(env.action_names)):
        assert not env.step(action)[2]
    env.write(object_of(source))
    return object_of(source)


def python_strategy(source, flags, passes):
    def force(evaluator, rng):
        names = evaluator.action_names  # Those that are left out are not among them.
        evaluator.evaluate([names.index(name) for name in passes.split() if name in names])

    actions = list(dict.fromkeys(passes.split()))
    passgym.tune(source, flags=flags, strategy=force, actions=actions, output=object_of(source))
    return object_of(source)


def launcher_passes(source, flags, passes):
    return through_launcher(shlex.join([f"--passes={passes}"]), source, flags)


def stored_pipeline(source, flags, passes):
    text = json.dumps(spelled_out(source, flags, passes))
    entry = f'[[tuned]]\npattern = "*"\nobjective = "size"\nopt_passes = {text}\n'
    Path("stored.toml").write_text(f"format_version = 1\n{entry}")
    return through_launcher("--config stored.toml", source, flags)


def tune(source, flags, passes):
    return command("tune", source, flags, "--budget=40", "--seed=2")


def suggest(source, flags, passes):
    return command("suggest", source, flags)


def launcher_suggest(source, flags, passes):
    return through_launcher("--suggest size", source, flags)


def launcher_predict(source, flags, passes):
    return through_launcher("--predict size", source, flags)


def project(source, flags, passes):
    arguments = ["clang", "-Oz", *flags, "-c", source]
    database = [{"directory": str(Path.cwd()), "file": source, "arguments": arguments}]
    Path("compile_commands.json").write_text(json.dumps(database))
    output("passgym", "project", "tune", "compile_commands.json", "--budget=12", "--jobs=1")
    return through_launcher("", source, flags)


FORCING = [apply, replay, gym, python_strategy, launcher_passes, stored_pipeline]
SEARCHING = [tune, suggest, launcher_suggest, launcher_predict, project]
