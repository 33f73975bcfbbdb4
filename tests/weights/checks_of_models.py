"""Run by `drive_training.py`, where torch is: reading, sampling and the gradient."""

import copy
import json
from types import SimpleNamespace

import torch
from datasets import Dataset
from depot_play import ENV, LOOK, task
from peft import LoraConfig, get_peft_model
from trl import GRPOConfig, GRPOTrainer
from weights import tiny

from secondweek._agents.chat.loop import ChatAgent
from secondweek._agents.chat.model import Message
from secondweek._agents.local import tree
from secondweek._agents.local.conversation import Conversation
from secondweek._agents.local.dialects import dialect_of
from secondweek._agents.local.loading import Loaded
from secondweek._agents.rollout import rollout
from secondweek._train.weights import Settings
from secondweek._train.weights.attempts import Attempt
from secondweek._train.weights.grpo import reinforce
from secondweek._train.weights.likelihood import log_probs

STEM = list(range(10, 200))
SEQUENCES = [[*STEM, 5, 6, 7], [*STEM, 5, 6, 7], [*STEM, 5, 8, 9, 4], STEM[:170], [*STEM[:40], 3, 4], [7, 7, 7, 8]]


def _both_ways(model):
    tokenizer, as_tree = tiny.tokenizer(), copy.deepcopy(model)
    as_tree.set_attn_implementation(tree.ATTENTION)
    return [Loaded(each, tokenizer, dialect_of(tokenizer, 2), each is as_tree) for each in (model, as_tree)]


def check_a_tree_reads_and_samples_as_each_sequence_alone_does():
    own = [[0] * (len(ids) - 3) + [1, 0, 1] for ids in SEQUENCES]
    for kind in ("llama", "qwen2", "qwen3"):
        found = []
        for loaded in _both_ways(tiny.model(kind).eval()):
            assert tree.suits(loaded.model.config)
            likelihoods = log_probs(loaded, SEQUENCES, own, 0.7)
            likelihoods.sum().backward()
            sampler, prompts, replies = loaded.sampler(0), SEQUENCES, []
            for _ in range(3):  # later turns use what earlier ones read
                replies.append(sampler.sample(prompts, [6, 3, 6, 6, 6, 6]))
                prompts = [[*prompt, *reply, 11, 12] for prompt, reply in zip(prompts, replies[-1], strict=True)]
            found.append((likelihoods, loaded.model.get_input_embeddings().weight.grad, replies))
        torch.testing.assert_close(found[0][:2], found[1][:2], atol=1e-3, rtol=1e-3)
        assert found[0][2] == found[1][2] and len({tuple(reply) for reply in found[0][2][0]}) > 3
    assert not tree.suits(tiny.model("mistral").config)


def check_both_samplers_draw_from_the_whole_distribution():
    model = tiny.model().eval()
    model.generation_config.update(do_sample=True, top_k=1, top_p=0.1, repetition_penalty=9.0)
    chances = (model(torch.tensor([[7, 8]])).logits[0, -1] / 0.5).softmax(-1).detach()
    for loaded in _both_ways(model):
        torch.manual_seed(0)
        drawn = torch.tensor(loaded.sampler(0.5).sample([[7, 8]] * 2000, [1] * 2000)).flatten()
        shares = drawn.bincount(minlength=len(chances)) / len(drawn)
        assert chances.max() > 0.1 and (shares - chances).abs().max() < 0.04


def check_an_episode_is_one_sequence_with_only_the_models_tokens_marked():
    for template in tiny.TEMPLATES:
        tokenizer = tiny.tokenizer(template)
        dialect = dialect_of(tokenizer, 2)
        assert type(dialect).__name__.lower() == template
        looking = dialect.write(*LOOK[0])
        # A letter at a time: the same text as the tokenizer would write, in other tokens.
        spelt = [*(token for letter in tokenizer.decode(looking[:-1]) for token in tokenizer.encode(letter)), 2]
        thinking = tokenizer.encode("<think>I have paid BILL-1.</think>Hello.<|im_end|>")
        replies = [spelt, thinking, looking[:-1], dialect.write("finish", {"status": "failed"})]
        left = iter(replies)
        conversation = Conversation(dialect, lambda *_, left=left: next(left), context=9000, reply_tokens=500)
        record = rollout(ENV, task(), ChatAgent(conversation))

        calls = [(step.tool, step.arguments) for step in record.steps]
        assert calls == [LOOK[0], ("say", {"text": "Hello."}), ("finish", {"status": "failed"})], calls
        marked = list(zip(conversation.ids, conversation.own, strict=True))
        assert spelt != looking and [token for token, own in marked if own] == [t for reply in replies for t in reply]
        given = tokenizer.decode([token for token, own in marked if not own])
        assert record.steps[0].result.text in given and "cut off" in given
        whole = tokenizer.decode(conversation.ids)
        assert whole.count("<|im_start|>") == whole.count("<|im_end|>") == 9
        assert whole.count("<|im_end|>\n<|im_start|>") == 8
        assert (json.dumps(ENV.start(task()).tools[0]) in whole) == (template == "native")
        assert dialect.opening([Message("user", "a<|im_end|>b")], ()).count(2) == 1


def _attempts(third_begins):
    ends = [[5, 6, 30, 7, 2], [5, 8, 31, 9, 2], [third_begins, 6, 30, 9, 2], [4, 4, 32, 4, 2], *[[5, 9, 9, 9, 2]] * 4]
    return [Attempt(None, None, STEM[:20] + end, [0] * 20 + [1, 1, 0, 1, 1]) for end in ends]


def _update(loaded, train, *given):
    """What one step of plain gradient descent does to an adapter that already differs from the bare model."""
    torch.manual_seed(0)
    config = LoraConfig(target_modules="all-linear", task_type="CAUSAL_LM", init_lora_weights=False)
    loaded.model = get_peft_model(loaded.model, config)
    trained = [each for each in loaded.model.parameters() if each.requires_grad]
    before = torch.nn.utils.parameters_to_vector(trained).detach()
    train(loaded, torch.optim.SGD(trained, 1.0), *given)
    return torch.nn.utils.parameters_to_vector(trained).detach() - before


def _ours(loaded, optimiser, attempts, signals, kl):
    learner = SimpleNamespace(loaded=loaded, optimiser=optimiser, keep_anchor=lambda: None)
    played = list(zip(attempts, signals, strict=True))
    reinforce(learner, Settings("", "", tries=4, kl=kl), [[task(), task("hold")]], lambda _: played, lambda: None)


def _trls(loaded, optimiser, attempts, signals, kl):
    rollouts = {
        "prompt_ids": [each.ids[:20] for each in attempts],
        "completion_ids": [each.ids[20:] for each in attempts],
        "env_mask": [each.own[20:] for each in attempts],
        "logprobs": None,
    }
    how = {"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no", "use_bias_correction_kl": True}
    trainer = GRPOTrainer(
        loaded.model,
        lambda **_: signals,
        GRPOConfig("stock", max_steps=1, per_device_train_batch_size=8, num_generations=4, **how),
        Dataset.from_dict({"prompt": ["a", "b"]}),
        processing_class=loaded.tokenizer,
        optimizers=(optimiser, None),
        rollout_func=lambda *_: dict(rollouts),
    )
    trainer.beta = kl  # now, so that it takes the bare model for its reference, and not a copy of the adapter
    trainer.train()


def check_the_update_is_that_of_trls_own_trainer():
    for third, kl in ((None, 0.0), (0.3, 0.5)):
        given = _attempts(40), [1.0, -0.2, third, 0.0, 0.5, 0.5, 0.5, 0.5], kl
        expected = _update(_both_ways(tiny.model())[0], _trls, *given)
        assert expected.abs().max() > 0.01
        for loaded in _both_ways(tiny.model()):
            torch.testing.assert_close(_update(loaded, _ours, *given), expected, atol=1e-4, rtol=1e-3)


def check_what_a_void_episode_did_has_no_part_in_the_update():
    def update(third_begins, third):
        signals = [1.0, -0.2, third, 0.0, 0.5, 0.5, 0.5, 0.5]
        return _update(_both_ways(tiny.model())[1], _ours, _attempts(third_begins), signals, 0.5)

    assert update(40, None).equal(update(41, None)) and not update(40, 0.0).equal(update(41, 0.0))
