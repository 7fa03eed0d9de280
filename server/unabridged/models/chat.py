"""Any OpenAI-compatible endpoint."""

import os
from collections.abc import Sequence

from unabridged.models.usage import ModelError, ModelUsage, in_parallel
from unabridged.settings import Settings
from unabridged.text.shown import shown

_OPENAI = "https://api.openai.com/v1"


async def ask_each(settings: Settings, usage: ModelUsage, prompts: Sequence[str]) -> list[str]:
    """The answer to each prompt, each sent as one fresh message."""
    if not settings.model:
        raise ModelError("no model is set (UNABRIDGED_MODEL)")
    # OpenAI's key goes to OpenAI alone. A local server needs none, though the SDK wants one.
    key = settings.model_key or ("none" if settings.model_url else os.environ.get("OPENAI_API_KEY"))
    if not key:
        raise ModelError("the model's key is missing (UNABRIDGED_MODEL_KEY)")
    try:
        import openai
    except ImportError:
        raise ModelError("the `openai` package is missing; install unabridged[openai]") from None

    async def ask(prompt: str) -> str:
        try:
            reply = await client.chat.completions.create(
                model=settings.model, messages=[{"role": "user", "content": shown(prompt)}]
            )
            usage.tokens += int(reply.usage.total_tokens) if reply.usage else 0
            text, is_cut = reply.choices[0].message.content, reply.choices[0].finish_reason == "length"
        except openai.OpenAIError as error:
            raise ModelError(f"the model failed: {str(error).replace(key, '…')}") from None
        except (AttributeError, LookupError, TypeError, ValueError):  # The SDK does not validate a reply.
            raise ModelError("the model's answer is malformed") from None
        if is_cut or not isinstance(text, str) or not text.strip():
            raise ModelError("the model's answer is cut off or empty")
        return shown(text)

    async with openai.AsyncOpenAI(api_key=key, base_url=settings.model_url or _OPENAI, max_retries=1) as client:
        return await in_parallel(ask, prompts, settings.model_timeout)
