"""The work directory: where each job's output goes."""

from pathlib import Path

from hushvote.files import safe_name

LANG, LANG_TEST = Path("data/lang"), Path("data/lang_test")
LOGS = Path("exp/log")
SAMPLES = Path("exp/samples")
RESULTS = Path("exp/results")


def _exp(for_snr: bool) -> Path:
    """The HMM paper's experiment keeps its models apart, as the same recording may be among the conditions."""
    return Path("exp/snr" if for_snr else "exp")


def noise(name: str, *, for_snr: bool = False) -> Path:
    return Path("data/noisex" if for_snr else "data/noise", safe_name(name))


def speech_hmm(kind: str) -> Path:
    return Path(f"exp/hmm/{kind}/speech")


def noise_hmm(kind: str, name: str, *, for_snr: bool = False) -> Path:
    return _exp(for_snr) / f"hmm/{kind}/noise_{safe_name(name)}"


def combined(name: str, *, for_snr: bool = False) -> Path:
    return _exp(for_snr) / f"pmc/{safe_name(name)}"


def snr_result(method: str, name: str) -> Path:
    return Path(f"exp/snr/results/{method}/{safe_name(name)}")


def features(front_end: str, shard: str) -> Path:
    return Path(f"exp/features/{front_end}/{shard}")


def model(name: str) -> Path:
    return Path(f"exp/{name}")


def graph(model_name: str) -> Path:
    return Path(f"exp/{model_name}/graph")


def decode(system_name: str, shard: str) -> Path:
    return Path(f"exp/decode/{system_name}/{shard}")


def system(name: str) -> Path:
    return Path(f"exp/systems/{name}")
