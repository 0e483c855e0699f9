import pytest

from streamscore.config import load_config
from streamscore.errors import UserError


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_text(text, encoding)
        return load_config(tmp_path / "config.yaml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_encoding_gives_the_same_settings(load, encoding):
    assert load("events:\r\n  features: [größe]\r\n", encoding).events.features == ("größe",)


def test_names_that_yaml_would_turn_into_other_things_stay_names(load):
    config = load("events:\n  features: [no, on, 007, '1', 12:30, 2027-01-02]")
    assert config.events.features == ("no", "on", "007", "1", "12:30", "2027-01-02")


def test_a_number_may_have_an_exponent(load):
    assert load("alerts: {rank: 999e-3}").alerts.rank == 0.999


def test_environment_and_files_fill_values_and_are_never_read_as_yaml(load, monkeypatch, tmp_path):
    monkeypatch.setenv("PORT", "9000")
    monkeypatch.setenv("GROUP", "a: #b ${PORT}")
    (tmp_path / "host").write_text("0.0.0.0\n")
    config = load(
        f"metrics:\n  port: ${{PORT}}\n  host: ${{file:{tmp_path}/host}}\n"
        "kafka:\n  group: ${GROUP}-$${KEPT}\n"
    )
    assert (config.metrics.port, config.metrics.host) == (9000, "0.0.0.0")
    assert config.kafka.group == "a: #b ${PORT}-${KEPT}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "events: {featurs: [a]}",
            "in `events`: unknown setting `featurs`. Did you mean `features`",
        ),
        ("Kafka: {}", "Did you mean `kafka`"),
        ("kafka: {topics: {zzz: a}}", "The settings here are: events, alerts"),
        ("kafka: {group: a, group: b}", "line 1: `group` is set twice"),
        ("kafka:\n  group: ${STREAMSCORE_UNSET}", "STREAMSCORE_UNSET is not set"),
        ("kafka:\n  group: ${file:/no/such/file}", "No such file"),
        ("kafka: {group: 12}", "in quotes"),
        ("events:\n  features: a, b", r"Write a list as \[a, b\]"),
        ("kafka:\n\tgroup: a", "line 2: YAML takes no tabs"),
        ("kafka:\n  group:\xa0a\n  format: json", "no-break spaces"),
        ("kafka: {group: ${GROUP}}", r"put \$\{NAME\} in quotes"),
        ("kafka:\n  group:\n", "in `kafka.group`: there is no value"),
        ("kafak:\n", "Did you mean `kafka`"),
        ("kafka: {group: !!int a}", "in quotes"),
        ("events: &loop [*loop]", "contain themselves"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


def test_a_section_that_is_all_comments_is_absent(load):
    assert load("metrics:\n  # port: 1\n") == load("")


@pytest.mark.parametrize("password", ["hunter2: x", "*hunter2", "!hunter2", "!hunter2!x"])
def test_a_syntax_error_does_not_quote_the_line(load, password):
    with pytest.raises(UserError, match="line 3") as refused:
        load(f"kafka:\n  properties:\n    sasl.password: {password}\n")
    assert "hunter2" not in str(refused.value)


def test_a_missing_config_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.yaml: No such file"):
        load_config(tmp_path / "absent.yaml")
