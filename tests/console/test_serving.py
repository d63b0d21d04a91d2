import pytest


@pytest.mark.parametrize("path", ["/console", "/console/index.html", "/kiosk", "/docs"])
def test_pages_need_no_key_and_forbid_inline_and_outside_code(service, path):
    response = service.using(None).get(path)
    policy = response.headers["content-security-policy"]
    assert response.status_code == 200
    assert "default-src 'none'; script-src 'self'; style-src 'self';" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/", "/console/"])
def test_near_misses_lead_to_the_console(service, path):
    assert service.using(None).get(path, follow_redirects=True).url.path == "/console"
