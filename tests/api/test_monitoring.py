import logging

from prometheus_client.parser import text_string_to_metric_families

from tests.service import BLANK, G, eventually, problem

TOKEN = "a-token-for-the-scraper"


def metrics(caller):
    text = caller.get("/metrics").raise_for_status().text
    return {
        (sample.name.removeprefix("knuckleid_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_the_metrics_tell_decisions_stages_sizes_the_models_age_and_queues(admin):
    admin.enrol_all([1, 2])
    admin.post(f"{G}/trainings")
    admin.identify(1), admin.identify(9), admin.send_images(f"{G}/identify", BLANK)
    found = metrics(admin)
    assert found["decisions_total", "identify", "match"] == 1
    assert found["decisions_total", "identify", "no_match"] == 1
    assert found["decisions_total", "identify", "retake"] == 1
    assert found["requests_total", "201", "enrol"] == 2
    for stage in ("upload", "admission", "index", "capture", "search", "record"):
        assert found["stage_seconds_count", stage] == 3 and found["stage_seconds_sum", stage] > 0
    assert (found["gallery_subjects", "default"], found["gallery_samples", "default"]) == (2, 4)
    assert found["model_age_seconds", "default"] > 0
    assert (found["queue_length", "trainings"], found["queue_length", "deliveries"]) == (1, 0)


def test_the_metrics_token_opens_the_metrics_and_nothing_else(start):
    service = start(metrics_token=TOKEN)
    assert metrics(service.using(TOKEN))["database_up",] == 1
    assert problem(service.using(TOKEN).get("/v1/me")) == (401, "unauthenticated")
    assert service.caller("admin", galleries=["default"]).get("/metrics").status_code == 403


def test_a_request_keeps_a_plain_id_and_is_logged_without_its_subject(admin, caplog):
    caplog.set_level(logging.INFO, "knuckleid")
    path = f"{G}/subjects/employee-17"
    assert admin.get(path, headers={"X-Request-ID": "gate-7"}).headers["x-request-id"] == "gate-7"
    assert admin.get(path, headers={"X-Request-ID": '"; x'}).headers["x-request-id"].isalnum()
    eventually(lambda: caplog.text.count("read_subject 404") == 2)
    assert "employee-17" not in caplog.text
