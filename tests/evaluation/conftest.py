import numpy as np
import pytest

import streamscore

START = 1_700_000_000
ROWS = 4_000
ATTACK = slice(2_000, 2_040)


def connections(seed, services=("web", "dns")):
    """One normal event a second, as columns."""
    random = np.random.default_rng(seed)
    service = random.integers(len(services), size=ROWS)
    size = random.normal(size=ROWS)
    return {
        "ts": START + np.arange(ROWS),
        "service": np.array(services)[service].tolist(),
        "sent": np.exp(4 + 2 * service + 0.4 * size + 0.1 * random.normal(size=ROWS)),
        "received": np.exp(8 - 2 * service + 0.4 * size + 0.1 * random.normal(size=ROWS)),
    }


def attacked(services=("web", "dns")):
    data = connections(1, services) | {"label": ["normal"] * ROWS}
    data["sent"][ATTACK] = 1e7 + np.arange(40)
    data["service"][ATTACK] = [services[1]] * 40
    data["label"][ATTACK] = ["exfiltration"] * 40
    return data


@pytest.fixture(scope="session")
def bundle():
    return streamscore.train(
        connections(0), key="service", features=["sent", "received"], time="ts"
    )


@pytest.fixture(scope="session")
def timeless():
    """Another version, with no key and no time."""
    return streamscore.train(connections(0), features=["received"])
