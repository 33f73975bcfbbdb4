"""A stand-in for vLLM's token endpoint, with a tokenizer of one token a byte, for verifiers' training client."""

import json
from functools import cache

from chat.stand_in import Raw, Says
from interop.scripts import answer, plays
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

_MARKS = ["<|im_start|>", "<|im_end|>", "<|endoftext|>"]
_MARKS += [f"<{slash}{tag}>" for tag in ("tool_call", "tool_response", "think") for slash in ("", "/")]


def options(server):
    """Makes the server answer for tokens too, and gives the options that use it."""
    server.script = [lambda body: _generate(body) if "token_ids" in body else answer(body)]
    _tokenizer().save_pretrained("tokenizer")
    return ["--client.type", "train", "--client.renderer.name", "qwen3", "--client.renderer-model-name", "tokenizer"]


@cache
def _tokenizer():
    bytewise = Tokenizer(models.BPE({byte: n for n, byte in enumerate(pre_tokenizers.ByteLevel.alphabet())}, []))
    bytewise.pre_tokenizer, bytewise.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    bytewise.add_tokens(_MARKS)
    return PreTrainedTokenizerFast(tokenizer_object=bytewise)


def _generate(body):
    turn = _tokenizer().decode(body["token_ids"]).count("<|im_start|>assistant") - 1
    says = plays()[body["model"]].turns[turn]
    if not isinstance(says, Says):
        return says
    calls = [json.dumps({"name": name, "arguments": arguments}) for name, arguments in says.calls]
    ids = _tokenizer().encode("".join(f"<tool_call>\n{call}\n</tool_call>" for call in calls) + "<|im_end|>")
    logprobs = {"content": [{"token": f"token_id:{id}", "logprob": -1.0} for id in ids]}
    return Raw(200, {"choices": [{"token_ids": ids, "logprobs": logprobs, "finish_reason": "stop"}]})
