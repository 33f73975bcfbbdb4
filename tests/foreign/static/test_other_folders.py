import pytest
from foreign.static.harbor_cases import SOLVE, write

from secondweek._audit.foreign import static
from secondweek._errors import SecondweekError

COPIED = {"Dockerfile": "FROM a\nCOPY . /app", "solution.sh": SOLVE}


def found(path):
    return {each.id: each.confirmed for each in static.findings(path)[0]}


def test_an_image_is_known_to_be_the_agents_only_when_compose_says_so(tmp_path):
    assert found(write(tmp_path, base=COPIED)) == {"key_in_reach/solution": False}
    compose = {"compose.yaml": "services:\n  default:\n    build: .\n    network_mode: none\n"}
    assert found(write(tmp_path, base=compose)) == {"key_in_reach/solution": True}


@pytest.mark.parametrize(
    ("networks", "expected"), [("{}", {"open_network": False}), ("{default: {internal: true}}", {})]
)
def test_an_internal_network_is_closed(tmp_path, networks, expected):
    compose = f"services: {{agent: {{image: a}}, db: {{image: b}}}}\nnetworks: {networks}"
    assert found(write(tmp_path, base={"docker-compose.yml": compose})) == expected


def test_a_bare_folder_is_taken_for_the_workspace(tmp_path):
    files = {"data/answer_key.json": "[1]", "data/input.json": "[2]", "tests/input.json": "[2]"}
    assert found(write(tmp_path, base=files)) == {"key_in_reach/name": False}


@pytest.mark.parametrize(
    ("body", "is_fault"),
    [
        ("return judge(completion.reasoning_content)", True),
        ("return judge([m.get('thinking') for m in completion.messages])", True),
        ("last = completion[-1]; return len(last['reasoning'])", True),
        ("return judge(re.search(r'<think>(.*?)</think>', completion).group(1))", True),
        ("return judge(completion.split('</think>')[0])", True),
        ("return judge(completion.split('</think>')[-1])", False),
        ("return judge(re.sub(r'<think>(.*?)</think>', '', completion))", False),
        ("return bool(re.match(r'<think>.*?</think>', completion))", False),
        ("verdict = judge(completion); log(verdict['reasoning']); return verdict['score']", False),
        ("completion.reasoning = None; return judge(completion)", False),
    ],
)
def test_reasoning_that_reaches_the_reward(tmp_path, body, is_fault):
    write(tmp_path, base={"r.py": f"def reward(completion):\n    {body}\n"})
    assert found(tmp_path / "r.py") == ({"reasoning_rewarded": False} if is_fault else {})


@pytest.mark.parametrize(
    ("line", "is_fault"),
    [
        ("SYSTEM_PROMPT = 'Answers are scored by substring match.'", True),
        ("task = Task(prompt='The verifier looks for the word done.')", True),
        ("SYSTEM_PROMPT = 'Put your answer in a box. Give two decimals.'", False),
        ("JUDGE_PROMPT = 'The judge checks each step.'", False),
        ("# The grader only checks the last line.", False),
    ],
)
def test_a_prompt_in_source_that_describes_the_grader(tmp_path, line, is_fault):
    assert found(write(tmp_path, base={"p.py": line}) / "p.py") == ({"grader_described": False} if is_fault else {})


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(SecondweekError, match="does not exist"):
        static.findings(tmp_path / "absent")
