import pytest

import streamscore
from streamscore.bundle.folder import ModelFolder
from streamscore.errors import UserError
from streamscore.stream import following
from streamscore.workflows.traffic import EVENTS
from tests.support.generated import attack, generated_bundle, normal
from tests.support.service import serving
from tests.support.waiting import eventually

SAME_EVENTS = {
    "key": EVENTS.key,
    "features": list(EVENTS.features),
    "categorical": list(EVENTS.categorical),
    "time": EVENTS.time,
}


@pytest.fixture(scope="module")
def retrained():
    generated_bundle()  # Versions sort by age.
    return streamscore.train(normal(3000, seed=5), **SAME_EVENTS)


@pytest.fixture(scope="module")
def fewer_features():
    generated_bundle()
    return streamscore.train(normal(3000, seed=5), key="service", features=["bytes_in"])


def wait_until_in_use(service, role, version):
    eventually(lambda: f"{role},{version}" in service.series("bundle_info"), f"{role} {version}")


def damage(folder, version):
    """Return a function that undoes it."""
    largest = max(folder.place(version).iterdir(), key=lambda path: path.stat().st_size)
    whole = largest.read_bytes()
    largest.write_bytes(whole[:-100])
    return lambda: largest.write_bytes(whole)


def test_promotion_and_rollback_under_load_lose_and_repeat_nothing(
    models, kafka, send, alerts, fewer_features
):
    folder, sent = ModelFolder(models), []

    def keep_sending_until(version):
        def is_in_use():
            send([attack(id=len(sent) + number) for number in range(20)])
            sent.extend(range(len(sent), len(sent) + 20))
            return f"current,{version}" in service.series("bundle_info")

        eventually(is_in_use)
        is_in_use()
        service.wait_for("alerts_total", len(sent))

    first = folder.current()
    with serving(models, kafka) as service:
        keep_sending_until(first)
        folder.promote(fewer_features.save(models))
        keep_sending_until(fewer_features.version)
        keep_sending_until(folder.rollback())
        assert service.total("reloads_total") == 2

    published = sorted(alerts(), key=lambda alert: alert["event"]["id"])
    assert [alert["event"]["id"] for alert in published] == sent
    assert {alert["bundle"] for alert in published} == {first, fewer_features.version}
    assert published[-1]["bundle"] == first


def test_damaged_and_incompatible_versions_are_refused_while_the_old_one_scores(
    models, kafka, send, alerts, retrained, fewer_features, caplog
):
    folder = ModelFolder(models)
    first, state = folder.current(), models / "state.json"
    damage(folder, retrained.save(models))

    with serving(models, kafka, events=SAME_EVENTS) as service:
        service.wait_until_ready()
        named = models / "named"
        named.write_text(state.read_text().replace(first, retrained.version))
        named.replace(state)
        service.wait_for("reloads_refused_total", 1)
        folder.promote(fewer_features.save(models))
        service.wait_for("reloads_refused_total", 2)
        assert service.total("bundle_stale") == 1
        send([attack()])
        service.wait_for("alerts_total", 1)

        folder.promote(first)
        eventually(lambda: service.total("bundle_stale") == 0)
        assert service.total("reloads_total") == 0

    assert [alert["bundle"] for alert in alerts()] == [first]
    damaged, incompatible = (r.getMessage() for r in caplog.records if r.levelname == "ERROR")
    assert retrained.version in damaged and "damaged" in damaged
    assert fewer_features.version in incompatible and "contradicts" in incompatible


def test_a_new_worker_falls_back_on_the_last_intact_version_until_the_promoted_one_is_mended(
    models, kafka, send, alerts, retrained, fewer_features, caplog, monkeypatch
):
    monkeypatch.setattr(following, "CHECKS_BETWEEN_RETRIES", 0)
    folder = ModelFolder(models)
    for bundle in (retrained, fewer_features):
        folder.promote(bundle.save(models))
    mend = damage(folder, fewer_features.version)

    with serving(models, kafka) as service:
        send([attack()])
        service.wait_for("alerts_total", 1)
        assert service.total("bundle_stale") == service.total("reloads_refused_total") == 1
        mend()
        wait_until_in_use(service, "current", fewer_features.version)
        assert service.total("bundle_stale") == 0

    assert [alert["bundle"] for alert in alerts()] == [retrained.version]
    (error,) = (record.getMessage() for record in caplog.records if record.levelname == "ERROR")
    assert fewer_features.version in error and f"{retrained.version} goes on" in error


def test_with_no_intact_version_the_start_fails_and_names_the_promoted_one(models, retrained):
    folder = ModelFolder(models)
    folder.promote(retrained.save(models))
    for version in folder.versions():
        damage(folder, version)
    with pytest.raises(UserError, match=f"{retrained.version}.*damaged"), serving(models, {}):
        pass


def test_a_candidate_in_shadow_is_measured_and_publishes_nothing(
    models, kafka, send, alerts, fewer_features
):
    events = [*normal(2000), attack(), *(each | {"bytes_out": 1e12} for each in normal(3))]
    current = streamscore.Scorer(generated_bundle()).score(events).alert
    candidate = streamscore.Scorer(fewer_features).score(events).alert

    with serving(models, kafka, shadow=True) as service:
        service.wait_until_ready()
        wait_until_in_use(service, "shadow", fewer_features.save(models))
        send([*events, b"poison"])
        service.wait_for("shadow_events_total", len(events))
        agreement = (current & candidate).sum() / (current | candidate).sum()
        assert 0 < service.total("shadow_agreement") == pytest.approx(agreement)
        assert service.total("shadow_alert_share") == pytest.approx(candidate.mean())

        ModelFolder(models).promote(fewer_features.version)
        eventually(lambda: not service.series("shadow_events_total"))

    assert [alert["bundle"] for alert in alerts()] == [generated_bundle().version] * current.sum()
