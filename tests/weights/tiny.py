"""Models of a few thousand random weights, for testing the mechanics. They can do no task."""

import json
from functools import cache

import torch
import transformers
from depot_play import ENV, task
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from trl import chat_template_utils

import secondweek

TEMPLATES = {
    "native": chat_template_utils.qwen3_chat_template,
    "lines": "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}",
}


@cache
def _vocabulary():
    env = secondweek.load("finance")
    episodes = [env.start(task) for task in env.tasks(4, layers="none", families=["payment_run"], drill="decision")]
    episodes += [ENV.start(task()), env.start(env.tasks(2)[0])]
    words = Tokenizer(models.BPE())
    # Tokens may span words, which keeps the prompts short.
    words.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    words.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=3000,
        special_tokens=["<|pad|>", "<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        max_token_length=40,
        show_progress=False,
    )
    words.train_from_iterator([json.dumps([episode.messages, episode.tools]) for episode in episodes], trainer)
    return words


def tokenizer(template="lines"):
    special = {"eos_token": "<|im_end|>", "pad_token": "<|pad|>", "padding_side": "left"}
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=_vocabulary(), chat_template=TEMPLATES[template], **special
    )


def model(kind="llama"):
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=_vocabulary().get_vocab_size(),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        head_dim=8,
        max_position_embeddings=32_768,
        initializer_range=0.5,  # large, so that what came before really moves the next token
        eos_token_id=2,
        pad_token_id=0,
        bos_token_id=None,
    )
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(config)


def saved(folder, kind="llama", template="lines"):
    model(kind).save_pretrained(folder)
    tokenizer(template).save_pretrained(folder)
    return str(folder)
