"""The work directory: where each unit's output goes."""

from hushvote.files import safe_name

LANG, LANG_TEST = "data/lang", "data/lang_test"
LOGS = "exp/log"
SUBSETS = "exp/subsets"
FIRST_FUSION = "exp/first-fusion"
SAMPLES = "exp/samples"
RESULTS = "exp/results"


def part(set_name: str, condition: str) -> str:
    return "train" if set_name == "train" else f"{set_name}_{safe_name(condition)}"


def data(part_name: str) -> str:
    return f"data/{part_name}"


def noise(name: str, *, for_snr: bool = False) -> str:
    return f"data/{'noisex' if for_snr else 'noise'}/{safe_name(name)}"


def speech_hmm(kind: str) -> str:
    return f"exp/hmm/{kind}/speech"


def noise_hmm(kind: str, name: str, *, for_snr: bool = False) -> str:
    """The SNR experiment's models live apart, as the same recording may be among the conditions."""
    return f"exp/{'snr/' * for_snr}hmm/{kind}/noise_{safe_name(name)}"


def combined(name: str, *, for_snr: bool = False) -> str:
    return f"exp/{'snr/' * for_snr}pmc/{safe_name(name)}"


def snr_result(method: str, name: str) -> str:
    return f"exp/snr/results/{method}/{safe_name(name)}"


def features(front_end: str, shard_path: str) -> str:
    return f"exp/features/{front_end}/{shard_path}"


def model(name: str) -> str:
    return f"exp/{name}"


def graph(model_name: str) -> str:
    return f"exp/{model_name}/graph"


def decode(system_name: str, shard_path: str) -> str:
    return f"exp/decode/{system_name}/{shard_path}"


def system(name: str) -> str:
    return f"exp/systems/{name}"
