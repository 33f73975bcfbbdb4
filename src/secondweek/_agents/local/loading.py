"""Loads a model onto the best device there is."""

from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from peft import PeftModel

from secondweek._agents.local import tree
from secondweek._agents.local.dialects import Dialect, dialect_of
from secondweek._agents.local.finding import Weights
from secondweek._agents.local.guessing import Phrases
from secondweek._agents.local.sampling import PlainSampler, Sampler
from secondweek._agents.local.tree_sampling import TreeSampler
from secondweek._errors import SecondweekError


@dataclass
class Loaded:
    model: Any
    tokenizer: Any
    dialect: Dialect
    shares_prefixes: bool
    replies: Phrases = field(default_factory=Phrases)  # to guess from

    @property
    def context(self) -> int:
        return int(getattr(self.model.config.get_text_config(), "max_position_embeddings", None) or 32_768)

    def sampler(self, temperature: float) -> Sampler:
        """Good until the weights change."""
        if self.shares_prefixes:
            return TreeSampler(self.model, self.dialect.stops, temperature, self.replies)
        return PlainSampler(self.model, self.dialect.stops, temperature)


def load(weights: Weights, device: str = "auto", *, trainable: bool = False) -> Loaded:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = _device(device)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(weights.folder, padding_side="left")
        model = transformers.AutoModelForCausalLM.from_pretrained(
            weights.folder, dtype=_dtype(device), device_map=device, trust_remote_code=False
        )
        shares_prefixes = device == "cpu" and tree.suits(model.config)
        if shares_prefixes:
            model.set_attn_implementation(tree.ATTENTION)
        if weights.adapter:
            model = PeftModel.from_pretrained(model, weights.adapter, is_trainable=trainable)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        name = weights.adapter or weights.base
        raise SecondweekError(f"{name} could not be loaded ({cause}). Give a whole causal language model.") from None
    if not tokenizer.chat_template:
        raise SecondweekError(f"{weights.base} has no chat template. Give an instruction-tuned model.")
    loaded = Loaded(model, tokenizer, dialect_of(tokenizer, model.generation_config.eos_token_id), shares_prefixes)
    skip_adapter_casts(loaded)
    return loaded


def skip_adapter_casts(loaded: Loaded) -> None:
    """PEFT would widen every input for the adapter, only for autocast to narrow it again."""
    for module in loaded.model.modules():
        if loaded.shares_prefixes and hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False


def _device(wanted: str) -> str:
    has_gpu = torch.cuda.is_available()
    if wanted == "cuda" and not has_gpu:
        raise SecondweekError("Torch finds no GPU. Install a build of it with CUDA, or use --device cpu.")
    return "cuda" if has_gpu and wanted != "cpu" else "cpu"


def _dtype(device: str) -> Any:
    """Where the hardware lacks bfloat16, it is many times slower than float32."""
    is_native = torch.cuda.is_bf16_supported(False) if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32
