"""Makes the frozen example of a new bundle format: `python -m tests.bundle.freeze`.

The example of a released format is never made again.
"""

import json
from pathlib import Path

import streamscore
from streamscore.bundle.storage import FORMAT
from tests.support.histories import traffic

EVENTS = {
    "key": "service",
    "groups": {"service": {"mail": ["mail", "smtp"]}},
    "features": ["size", "timing.delay", "length(tags)", "hour(time)", "secure", "version"],
    "categorical": ["method", "weekday(time)"],
    "time": "time",
}
ODDITIES = [
    {"size": 3_000},
    {"size": 1e30},
    {"method": "trace"},
    {"method": None, "timing": None},
    {"version": 3},
]


def generated(seed, **rows):
    return [
        {
            "service": row.service,
            "size": round(row.size),
            "timing": {"delay": round(row.delay, 3)} if row.Index % 5 else {},
            "tags": ["a"] * (row.Index % 3),
            "secure": row.Index % 2 == 0,
            "version": 2,
            "method": row.method,
            "time": round(row.time),
        }
        for row in traffic(seed, **rows).itertuples()
    ]


def outcome(scores, row):
    arrays = ("outlier_factor", "rank", "threshold", "alert", "cluster", "fallback")
    names = {"model": scores.model[row], "known_group": scores.known_group[row]}
    return {name: getattr(scores, name)[row].item() for name in arrays} | names


def main():
    history = generated(0, web=3_000, mail=300, dns=60, ntp=3)
    for event in [event for event in history if event["service"] == "web"][500:540]:
        event["size"] *= 6
    model = {"keys": {"mail": {"preset": "paper", "log": True}}}
    bundle = streamscore.train(history, events=EVENTS, model=model, alerts={"keys": {"dns": 0.99}})
    [usual] = generated(1, web=1)
    events = generated(2, web=4, mail=4, dns=4, ntp=1)
    for service in ("web", "smtp", "dns", None):
        events += [usual | {"service": service} | oddity for oddity in ODDITIES]
    scores = streamscore.Scorer(bundle).score(events)
    folder = Path(__file__).with_name(f"format_{FORMAT}")
    folder.mkdir()
    bundle.save(folder)
    (folder / ".lock").unlink()
    lines = (json.dumps([event, outcome(scores, row)]) + "\n" for row, event in enumerate(events))
    (folder / "scores.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
