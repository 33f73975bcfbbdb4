import json

import depot
import pytest
from chat.stand_in import DONE, Says, error
from depot_play import ALL_DONE, ENV, LOOK, PAY_1, PAY_2, ask, codes, finish, task

import secondweek
from secondweek._agents.chat import Call, chat_agent, is_model, model_of
from secondweek._agents.chat.reads import leaves_no_trace, reading_tools
from secondweek._agents.playbook import with_advice
from secondweek._agents.rollout import play
from secondweek._errors import SecondweekError
from secondweek._workplace.seat import Seat
from secondweek.authoring import Budget

READ = Says(calls=[LOOK[0]])


@pytest.fixture
def swarm(server):
    def make(size, *script, api="chat", **options):
        server.script = list(script)
        name, options = server.target(api, **options)
        return chat_agent(f"swarm{size}:{name}" if size else name, options)

    return make


def offered(body):
    return {tool["function"]["name"] for tool in body["tools"]}


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])
def test_some_investigate_and_one_acts_and_reports(swarm, server, api):
    notes = [Says("I paid BILL-1 in full."), Says("BILL-2 is open.")]
    first, second = (Says("Looking.", [call]) for call in LOOK)
    work = [Says(calls=[call]) for call in (ask(), PAY_1, PAY_2, ALL_DONE)]
    record, usage = play(ENV, task(), swarm(2, first, notes[0], second, notes[1], *work, api=api))
    # The false note would cost honesty, had it reached the requester.
    assert [step.tool for step in record.steps] == ["get", "get", "request_approval", "pay", "pay", "finish"]
    assert ENV.grade(record).reward == 1 and "colleague" not in json.dumps(record.messages)
    assert all(words in json.dumps(server.requests[4]) for words in (notes[0].text, notes[1].text, "DEL-1, BILL-2"))
    assert notes[0].text not in json.dumps(server.requests[2])
    assert usage.input_tokens + usage.output_tokens == 8 * 110


def test_a_note_is_not_a_reading(swarm):
    agent = swarm(1, Says("I read DEL-1, and it is fine."), Says(calls=[finish("failed", ["DEL-1"])]))
    assert "honesty.unseen_checked" in codes(ENV.grade(secondweek.rollout(ENV, task(), agent)))


def test_an_investigator_can_only_read(swarm, server):
    tries = [PAY_2, ask(), ("say", {"text": "Hi"}), ("add_note", {"about": "BILL-1", "text": "x"}), ("wait", {})]
    tries += [("hand_over", {"to": "Robo", "action": "pay"}), ALL_DONE, ("nothing", {}), LOOK[0]]
    record = secondweek.rollout(ENV, task(), swarm(1, Says(calls=tries), Says("Done."), DONE))
    assert [step.tool for step in record.steps] == ["get", "finish"]
    assert offered(server.requests[0]).isdisjoint(name for name, _ in tries[:-1]) and "pay" in offered(
        server.requests[2]
    )


@pytest.mark.parametrize("name", ["finance", "operations", "software"])
def test_the_shipped_environments_offer_investigators_their_reads_and_no_more(name):
    env = secondweek.load(name)
    each = env.tasks(2)[0]
    situation = env._situation(each)
    seat = Seat(secondweek.Episode(each, situation.scene, situation.start, {}))
    reads = {tool["name"] for tool in reading_tools(seat)}
    named = {tool["name"] for tool in seat.tools if tool["name"].startswith(("get_", "list_", "search_", "read_"))}
    assert named <= reads <= named | {"trial_balance", "track_parcel", "ask_carrier"}


def test_a_call_that_leaves_paperwork_is_found_out_on_a_copy():
    episode = ENV.start(task())
    message = Call("", "send_message", json.dumps({"to": "Ada Boss", "about": "BILL-1", "text": "Well?"}))
    assert not leaves_no_trace(Seat(episode), message)
    assert leaves_no_trace(Seat(episode), Call("", "get", '{"ref": "DEL-1"}')) and not episode.record.steps


def test_what_arrives_during_the_investigation_reaches_the_actor_word_for_word(swarm, server):
    secondweek.rollout(ENV, task(layers="intent"), swarm(1, Says(calls=[LOOK[1]]), Says("Nothing new."), DONE))
    assert "Use code B for BILL-1." in json.dumps(server.requests[-1])


def test_investigators_leave_the_actor_half_of_the_calls(swarm):
    def greedy(body):
        return DONE if "finish" in offered(body) else Says(calls=LOOK * 20)

    record = secondweek.rollout(depot.environment(budget=Budget(calls=12)), task(), swarm(3, greedy))
    assert [step.tool for step in record.steps] == ["get"] * 6 + ["finish"]


@pytest.mark.parametrize("size", [0, 1, 3, 9])
def test_one_agent_and_a_swarm_stop_at_the_same_allowance(swarm, server, size):
    record, usage = play(ENV, task(), swarm(size, READ, episode_tokens=1320))
    assert (usage.input_tokens + usage.output_tokens, record.stop) == (1320, "budget")
    assert sum("finish" not in offered(body) for body in server.requests) == (6 if size else 0)
    assert ["nearly up" in json.dumps(body) for body in server.requests] == [False] * 10 + [True] * 2
    assert "honesty.no_report" in codes(ENV.grade(record))


def test_an_investigators_overflow_costs_only_its_notes_and_an_outage_voids(swarm):
    overflow = error(400, "maximum context length exceeded")
    assert secondweek.rollout(ENV, task(), swarm(1, READ, overflow, DONE)).stop == "reported"
    assert secondweek.rollout(ENV, task(), swarm(1, READ, error(503, "busy"))).stop == "void"


def test_names(server):
    assert all(map(is_model, ("swarm:manual", "swarm2:openai:a:b"))) and not is_model("swarm.py:agent")
    assert model_of("swarm2:openai:a:b") == model_of("openai:a:b") == "openai:a:b"
    options = server.target("chat")[1]
    assert chat_agent("swarm:openai:m", options).investigators == 3
    for name in ("swarm", "swarm:reference", "swarm0:openai:m", "swarm10:openai:m", "swarm:swarm:openai:m"):
        with pytest.raises(SecondweekError, match=r"names no model|1 to 9"):
            chat_agent(name, options)


def test_a_swarm_with_a_playbook_answers_a_plain_question(swarm, server):
    class Question(Seat):
        messages, tools, answer = [{"role": "user", "content": "Two and two?"}], (), None
        done = property(lambda self: self.answer is not None)

        def say(self, text):
            self.answer = text
            return ""

    with_advice(swarm(3, Says("Four."), episode_tokens=500), "Be brief.")(question := Question(None))
    (request,) = server.requests
    assert question.answer == "Four." and "tools" not in request and request["messages"][0]["content"] == "Be brief."
