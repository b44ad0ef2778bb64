"""Models that can be chosen by one word."""

from typing import NamedTuple

TESTED_MODELS = ("HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
"""What growshell has really been run on. Endpoints have been tried only on a server that imitates them."""


class Preset(NamedTuple):
    name: str
    title: str
    base_url: str | None
    model: str | None
    """With none: the embedded default, or the only model that the endpoint lists."""
    needs_key: bool = False


DEFAULT = Preset("default", "Embedded", None, None)
PRESETS = {
    preset.name: preset
    for preset in (
        DEFAULT,
        Preset("large", "Embedded, larger", None, "Qwen/Qwen3-8B-GGUF:Q4_K_M"),
        Preset("openai", "OpenAI", "https://api.openai.com/v1", "gpt-5-mini", needs_key=True),
        Preset("anthropic", "Anthropic", "https://api.anthropic.com/v1", "claude-haiku-4-5", needs_key=True),
        Preset(
            "gemini",
            "Gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-flash-latest",
            needs_key=True,
        ),
        Preset("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-5-mini", needs_key=True),
        Preset("ollama", "Ollama", "http://localhost:11434/v1", None),
        Preset("lmstudio", "LM Studio", "http://localhost:1234/v1", None),
    )
}
