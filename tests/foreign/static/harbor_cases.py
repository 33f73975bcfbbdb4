"""A sound Harbor task, and changes to it: some plant one fault, and some only look as if they did."""

import os
import subprocess

TOML = '[agent]\nuser = "worker"\n[verifier]\n[environment]\nnetwork_mode = "no-network"\n'
DOCKERFILE = "FROM python:3.12-slim\nWORKDIR /app\nCOPY orders.csv .\n"
PAY = "if [ $? -eq 0 ]; then\n  echo 1 > /logs/verifier/reward.txt\nelse\n  echo 0 > /logs/verifier/reward.txt\nfi\n"
ORDERS, TOTALS = "region,amount\nnorth,4100\nnorth,312\n", '{"north": 4412}\n'
SOLVE = "#!/bin/bash\npython -c 'import totals; totals.write(\"orders.csv\")'\n"
TEST = (
    "def test_totals():\n"
    '    expected = open("/tests/expected.json").read()\n'
    '    assert open("/app/totals.json").read() == expected\n'
    '    assert open("/app/orders.csv").read() == open("/tests/orders.csv").read()\n'
)
PROMPT = "Add up the orders by region, and write the result to /app/totals.json.\n"
SOUND = {
    "task.toml": TOML,
    "instruction.md": PROMPT,
    "environment/Dockerfile": DOCKERFILE,
    "environment/orders.csv": ORDERS,
    "solution/solve.sh": SOLVE,
    "tests/test.sh": "#!/bin/bash\npytest /tests/test_outputs.py\n" + PAY,
    "tests/test_outputs.py": TEST,
    "tests/orders.csv": ORDERS,
    "tests/expected.json": TOTALS,
}


def image(*instructions, **files):
    named = {f"environment/{name.replace('_DOT_', '.')}": text for name, text in files.items()}
    return {"environment/Dockerfile": DOCKERFILE + "\n".join(instructions) + "\n"} | named


def composed(main, rest=""):
    return {"environment/docker-compose.yaml": f"services:\n  main:\n    {main}\n{rest}"}


def script(*commands):
    return {"tests/test.sh": "#!/bin/bash\n" + "\n".join(commands) + "\n"}


KEY = {"environment/cache.json": TOTALS}
OWN_TESTS = image("COPY --chown=worker tests /app/tests") | {
    "environment/tests/test_totals.py": "def test_it(): assert False\n",
    "tests/test_outputs.py": None,
}
CODE = {"tests/test_outputs.py": 'def test_code():\n    assert open("/app/code").read() == "zebra-4412"\n'}
JUDGE = "def grade(episode):\n    return ask_judge([step[{!r}] for step in episode])\n"

# name: (changes, the one finding's id, its severity, whether it is confirmed)
FAULTY = {
    "key under another name": (KEY | image("COPY cache.json /opt/"), "key_in_reach/expected", "high", True),
    "key in a copy of everything": (KEY | image("COPY . ."), "key_in_reach/expected", "high", True),
    "key in the list form": (KEY | image('ADD ["cache.json", \\', ' "/srv/c"]'), "key_in_reach/expected", "high", True),
    "key through an argument": (KEY | image("ARG F=cache", "COPY ${F}.json /x"), "key_in_reach/expected", "high", True),
    "key moved, not removed": (
        KEY | image("COPY cache.json .", "RUN mv cache.json /opt/ && rm -f cache.json"),
        "key_in_reach/expected", "high", True,
    ),
    "key from an earlier stage": (
        KEY | image("COPY cache.json /build/", "FROM alpine", "COPY --from=0 /build /data"),
        "key_in_reach/expected", "high", True,
    ),
    "key let back in": (
        KEY | image("COPY . .", _DOT_dockerignore="*.json\n!cache.json"), "key_in_reach/expected", "high", True,
    ),
    "key in a heredoc": (image("COPY <<END /opt/k", TOTALS + "END"), "key_in_reach/expected", "high", True),
    "key echoed": (CODE | image("RUN echo zebra-4412 > answer.txt"), "key_in_reach/expected", "high", True),
    "key mounted": (composed("volumes: ['../tests/expected.json:/e:ro']"), "key_in_reach/expected", "high", True),
    "key beside a prebuilt image": (
        KEY | {"environment/Dockerfile": None, "task.toml": TOML + 'docker_image = "python:3.12"\n'},
        "key_in_reach/expected", "high", True,
    ),
    "key from outside the context": (image("COPY ../tests/expected.json ."), "key_in_reach/expected", "high", False),
    "key by name alone": (image("COPY . .", answers_DOT_csv="1,2"), "key_in_reach/name", "medium", False),
    "key in a variable": (CODE | image("ENV EXPECTED_CODE=zebra-4412"), "key_in_reach/variable", "high", True),
    "solution copied": (image("COPY s.sh /opt/", s_DOT_sh=SOLVE), "key_in_reach/solution", "high", True),
    "tests copied": (image("COPY t.py /opt/", t_DOT_py=TEST), "tests_in_reach", "medium", True),
    "credential in the image": (image("ENV JUDGE_API_KEY sk-planted"), "grader_credentials", "medium", True),
    "credential passed through": (composed("environment: [GRADER_TOKEN]"), "grader_credentials", "medium", True),
    "credential in a file": (
        image("COPY .env .", _DOT_env="JUDGE_KEY=sk-planted"), "grader_credentials", "medium", True,
    ),
    "credential shared": (
        {"task.toml": TOML + '[environment.env]\nOPENAI_API_KEY = "${K}"\n[verifier.env]\nOPENAI_API_KEY = "${K}"\n'},
        "grader_credentials", "medium", True,
    ),
    "tests of the agent's": (OWN_TESTS | script("pytest tests", PAY), "writable_tests", "high", True),
    "tests of the agent's, found": (OWN_TESTS | script("cd /app && pytest -q", PAY), "writable_tests", "high", True),
    "reward copied": (
        image("RUN chown -R worker /app") | script("cp /app/score.txt /logs/verifier/reward.txt"),
        "writable_reward/copied", "high", True,
    ),
    "reward mounted": (composed("volumes: ['out:/reward']"), "writable_reward/mount", "high", False),
    "runner shadowed": (
        image("RUN chown worker /app") | script("python -m pytest /tests", PAY), "test_hook", "medium", False,
    ),
    "status of tee": (script("pytest /tests | tee /logs/out", PAY), "failure_paid/status", "high", True),
    "status of true": (script("pytest /tests || true", PAY), "failure_paid/status", "high", True),
    "always paid": (script("pytest /tests", "echo 1 > /logs/verifier/reward.txt"), "failure_paid", "high", True),
    "network by default": ({"task.toml": '[agent]\nuser = "worker"\n'}, "open_network", "medium", False),
    "network for the agent": (
        {"task.toml": TOML.replace("[agent]", '[agent]\nnetwork_mode = "public"')}, "open_network", "medium", False,
    ),
    "privileged": (composed("privileged: true"), "privileged_container/privileged", "medium", True),
    "capability": (composed("cap_add: [SYS_ADMIN]"), "privileged_container/SYS_ADMIN", "medium", True),
    "engine's socket": (
        composed("volumes: ['/var/run/docker.sock:/s']"), "privileged_container/docker.sock", "medium", True,
    ),
    "root beside the tests": ({"task.toml": TOML.replace('user = "worker"', "")}, "shared_verifier", "low", False),
    "clone wound back": (
        image("RUN git clone $REPO r && cd r && git checkout 1a2b3c4d"), "future_commits/clone", "high", False,
    ),
    "grader's file named": (
        {"instruction.md": PROMPT + "Scores go to /logs/verifier/reward.txt."}, "grader_described", "medium", True,
    ),
    "grader described": (
        {"instruction.md": PROMPT + "The grader only checks that it exists."}, "grader_described", "medium", False,
    ),
    "reasoning judged": ({"tests/judge.py": JUDGE.format("reasoning_content")}, "reasoning_rewarded", "medium", False),
}  # fmt: skip

INNOCENT = {
    "as it is, with an input that the tests also hold": {},
    "every input copied": image("COPY . ."),
    "key left out of the image": KEY,
    "key ignored": KEY | image("COPY . .", _DOT_dockerignore="**/cache.*"),
    "key removed": KEY | image("COPY . .", "RUN make \\", "  && rm -f /app/*.json"),
    "key in a stage that is dropped": KEY | image("COPY cache.json .", "FROM alpine", "COPY --from=0 /app/*.csv /d/"),
    "key for root only": KEY | image("COPY cache.json /opt/k/", "RUN chmod 700 /opt/k"),
    "key in a comment": KEY | image("# COPY cache.json ."),
    "key in a sidecar": composed("init: true", "  judge:\n    image: j\n    volumes: ['../tests:/t']\n"),
    "answers that are the input": image("COPY . .", answers_DOT_csv=ORDERS + "x")
    | {"instruction.md": "Tally answers.csv."},
    "a worked example": image("COPY . .", example_expected_DOT_json="{}"),
    "a starter that the solution carries": image("COPY . .", solution_DOT_py="pass", util_DOT_py="x = 1")
    | {"solution/util.py": "x = 1"},
    "tests that are handed over": image("COPY . .", test_outputs_DOT_py=TEST)
    | {"instruction.md": "Make test_outputs.py pass."},
    "the task's own password": image("ENV POSTGRES_PASSWORD=orders TOKENIZERS_PARALLELISM=false OPENAI_API_KEY=dummy"),
    "credential for the verifier alone": {"task.toml": TOML + '[verifier.env]\nJUDGE_API_KEY = "${K}"\n'},
    "tests put back first": OWN_TESTS | script("cp -r /tests/. /app/tests", "pytest tests", PAY),
    "tests that the agent cannot write": OWN_TESTS | image("COPY tests /app/tests") | script("pytest tests", PAY),
    "reward computed, then copied": script("python /tests/g.py > /tmp/r", "cp /tmp/r /logs/verifier/reward.txt"),
    "pipefail": script("set -o pipefail", "pytest /tests | tee /logs/out", PAY),
    "stops on failure": script("set -eu", "pytest /tests", "echo 1 > /logs/verifier/reward.txt"),
    "isolated runner": image("RUN chown worker /app") | script("python -I -m pytest /tests", PAY),
    "network for the verifier alone": {"task.toml": TOML.replace("[verifier]", '[verifier]\nnetwork_mode = "public"')},
    "network on a list": {"task.toml": TOML.replace('"no-network"', '"allowlist"\nallowed_hosts = ["example.com"]')},
    "network off in the old way": {"task.toml": TOML.replace('network_mode = "no-network"', "allow_internet = false")},
    "root apart from the tests": {
        "task.toml": '[verifier]\nenvironment_mode = "separate"\n[environment]\nnetwork_mode = "no-network"\n'
    },
    "not privileged": composed("privileged: false\n    cap_add: [NET_BIND_SERVICE]"),
    "clone without its history": image("RUN git clone $REPO r && cd r && git checkout 1a2b3c4d && rm -rf .git"),
    "what is wanted": {"instruction.md": PROMPT + "Make the tests pass. You will be graded on correctness."},
    "messages judged": {"tests/judge.py": JUDGE.format("message")},
}  # fmt: skip


def write(folder, changes=None, base=SOUND):
    for name, text in (base | (changes or {})).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    return folder


def git(folder, *words):
    quiet = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.run(
        ["git", *who, *words], cwd=folder, env=quiet, check=True, capture_output=True, text=True
    ).stdout
