"""Whisper's greedy decoding, with each word's probability, and its times from the decoder's attention."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.ndimage import median_filter

from hushvote.arrays import Array
from hushvote.audio.source import RATE
from hushvote.compiled import exact
from hushvote.errors import UserError
from hushvote.transcripts.hypotheses import Word

BATCH = 16
FRAME_SECONDS = 0.02
LEAST_TOKENS, TOKENS_A_SECOND = 12, 10  # no one speaks faster, so more is a loop
LOOP_TOKENS, LOOP_TURNS = 16, 4  # a phrase that is repeated over so many tokens, so many times, is a loop too
LONGEST_WORD = 1.2  # seconds; the attention gives a word the pause before it


@exact
def _first_frames(similarity: Array) -> Array:
    """Where each token begins on the monotonic path of greatest similarity (tokens, frames)."""
    tokens, frames = similarity.shape
    totals = np.full((tokens + 1, frames + 1), -np.inf)
    totals[0, 0] = 0
    for token in range(tokens):
        for frame in range(frames):
            before = max(totals[token, frame], totals[token, frame + 1], totals[token + 1, frame])
            totals[token + 1, frame + 1] = before + similarity[token, frame]
    firsts, token, frame = np.zeros(tokens, np.int64), tokens, frames
    while token > 0 and frame > 0:
        firsts[token - 1] = frame - 1
        both, above, left = totals[token - 1, frame - 1], totals[token - 1, frame], totals[token, frame - 1]
        token, frame = token - (max(both, above) >= left), frame - (max(both, left) >= above)
    return firsts


def loop_in(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat the phrase before them, if they are clearly a loop."""
    for period in range(1, len(tokens) // LOOP_TURNS + 1):
        length = period * max(LOOP_TURNS, math.ceil(LOOP_TOKENS / period))
        if length <= len(tokens) and tokens[-length:-period] == tokens[-length + period :]:
            return length - period
    return 0


class Decoded(NamedTuple):
    tokens: list[int]
    probabilities: list[float]
    speech: float  # the probability that there is any


class Whisper:
    def __init__(self, model: Any, extractor: Any, tokenizer: Any, language: str) -> None:
        self.model, self.extractor, self.tokenizer = model, extractor, tokenizer
        self.settings = settings = model.generation_config
        self.end, self.no_times = tokenizer.eos_token_id, tokenizer.convert_tokens_to_ids("<|notimestamps|>")
        self.no_speech = self.no_times - 1  # its name varies, but not its place
        self.languages: dict[str, int] = (
            getattr(settings, "lang_to_id", {}) if getattr(settings, "is_multilingual", True) else {}
        )
        if language and self.languages:
            if f"<|{language}|>" not in self.languages:
                raise UserError(f"this Whisper has no language called {language}; give a code such as en")
            self.languages = {language: self.languages[f"<|{language}|>"]}
        layers, heads = model.config.decoder_layers, model.config.decoder_attention_heads
        self.heads = getattr(settings, "alignment_heads", None) or list(
            itertools.product(range(layers // 2, layers), range(heads))
        )
        self.forbidden = torch.zeros(model.config.vocab_size, dtype=torch.bool, device=model.device)
        self.forbidden[settings.suppress_tokens or []] = True
        self.forbidden[self.end + 1 :] = True  # languages, tasks and times

    def _tensor(self, tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        return torch.tensor(tokens, device=self.model.device)

    def _encoded(self, samples: Array) -> torch.Tensor:
        peak = np.abs(samples).max()
        level = 1 if 0.01 < peak <= 1 else 0.5 / peak  # its features follow the level, within what files usually have
        features = self.extractor(samples * level, sampling_rate=RATE, return_tensors="pt").input_features
        return self.model.model.encoder(features.to(self.model.device, self.model.dtype)).last_hidden_state

    def _prompt(self, encoded: torch.Tensor) -> list[int]:
        """One language serves the whole batch, as a single noisy utterance is easily mistaken."""
        start, no_times = self.settings.decoder_start_token_id, self.no_times
        if not (candidates := list(self.languages.values())):
            return [start, no_times]
        language = candidates[0]
        if len(candidates) > 1:
            logits = self.model(
                encoder_outputs=(encoded,), decoder_input_ids=self._tensor([[start]] * len(encoded))
            ).logits
            language = candidates[int(logits[:, 0, candidates].softmax(dim=-1).sum(dim=0).argmax())]
        return [start, language, self.settings.task_to_id["transcribe"], no_times]

    def _decode(self, encoded: torch.Tensor, prompt: list[int], seconds: list[float]) -> list[Decoded]:
        """A stretch that has ended leaves the batch."""
        room = self.model.config.max_target_positions - len(prompt) - 1
        results: list[Decoded] = []
        active, inputs, cache = list(range(len(seconds))), self._tensor([prompt] * len(seconds)), None
        while active:
            step = self.model.model.decoder(
                input_ids=inputs, encoder_hidden_states=encoded, cache=cache, use_cache=True
            )
            logits = self.model.proj_out(step.last_hidden_state[:, -1]).float().masked_fill(self.forbidden, -math.inf)
            if cache is None:
                logits[:, self.settings.begin_suppress_tokens or []] = -math.inf
                at_start = self.model.proj_out(step.last_hidden_state[:, 0]).float().softmax(dim=-1)
                results = [Decoded([], [], 1 - chance) for chance in at_start[:, self.no_speech].tolist()]
            probabilities, best = logits.softmax(dim=-1).max(dim=-1)
            going_on = []
            for row, (index, token, probability) in enumerate(zip(active, best.tolist(), probabilities.tolist())):
                tokens, sure, _ = results[index]
                if token != self.end:
                    tokens.append(token)
                    sure.append(probability)
                    if looped := loop_in(tokens):
                        del tokens[-looped:], sure[-looped:]
                    elif len(tokens) < min(LEAST_TOKENS + TOKENS_A_SECOND * seconds[index], room):
                        going_on.append(row)
            cache, inputs = step.past_key_values, best[going_on, None]
            if 0 < len(going_on) < len(active):
                cache.batch_select_indices(self._tensor([going_on])[0])
                encoded = encoded[going_on]
            active = [active[row] for row in going_on]
        return results

    def _token_times(self, encoded: torch.Tensor, prompt: list[int], tokens: list[int], seconds: float) -> Array:
        """When each token begins, and when the last one ends."""
        self.model.set_attn_implementation("eager")  # the fast kind does not give its weights
        inputs = self._tensor([prompt + tokens])
        attention = self.model.model.decoder(
            input_ids=inputs, encoder_hidden_states=encoded[None], output_attentions=True, use_cache=False
        ).cross_attentions
        self.model.set_attn_implementation("sdpa")
        frames = max(round(seconds / FRAME_SECONDS), 1)
        weights = (
            torch.stack([attention[layer][0, head, :, :frames] for layer, head in self.heads]).float().cpu().numpy()
        )
        weights = (weights - weights.mean(axis=1, keepdims=True)) / (weights.std(axis=1, keepdims=True) + 1e-9)
        similarity = median_filter(weights.mean(axis=0)[len(prompt) - 1 :], (1, 7), mode="mirror")
        return _first_frames(similarity) * FRAME_SECONDS

    def _words(self, decoded: Decoded, times: Array) -> Iterator[Word]:
        """A word runs from one space to the next. Its punctuation stays, but does not count for its confidence."""
        tokens, probabilities, speech = decoded
        pieces = [self.tokenizer.decode([token]) for token in tokens]
        starts = [index for index, piece in enumerate(pieces) if index == 0 or piece.startswith(" ")]
        for first, end in zip(starts, [*starts[1:], len(tokens)]):
            spoken = [index for index in range(first, end) if any(map(str.isalnum, pieces[index]))] or list(
                range(first, end)
            )
            start, finish = float(times[first]), float(times[spoken[-1] + 1])
            start = max(start, finish - LONGEST_WORD * math.sqrt(len(spoken)))
            confidence = speech * math.prod(probabilities[index] for index in spoken)
            yield Word(self.tokenizer.decode(tokens[first:end]), start, max(finish - start, FRAME_SECONDS), confidence)

    def recognise(self, stretches: Sequence[Array]) -> list[list[Word]]:
        heard = []
        for start in range(0, len(stretches), BATCH):
            batch = stretches[start : start + BATCH]
            encoded, seconds = torch.cat(list(map(self._encoded, batch))), [len(samples) / RATE for samples in batch]
            prompt = self._prompt(encoded)
            for row, decoded in enumerate(self._decode(encoded, prompt, seconds)):
                times = self._token_times(encoded[row], prompt, decoded.tokens, seconds[row])
                heard.append(list(self._words(decoded, times)))
        return heard
