"""Requests that need the web, a secret, a package or two steps, by keystrokes and on a scripted model."""

from tests.replies import pick
from tests.tui.driving import opened
from tests.web_replies import script_download, script_package, script_share_price, script_two_steps, script_weather
from tests.web_servers import IndexServer, KeyedServer, SiteServer, WeatherServer


async def test_the_weather_pair(home, server):
    with WeatherServer() as weather:
        async with opened(home) as app:
            script_weather(server, weather, "Beijing")
            await app.send("the weather in Beijing for tomorrow and the day after")
            await app.sees("Allow weather_forecast")
            await app.press("y")
            await app.sees("built", "high")
            script_weather(server, weather, "London")
            server.on("decide", pick("weather_forecast", city="London", days=2))
            await app.send("I am in London, check the next two days")
            await app.sees("reused")
    assert weather.requests[-2].query["name"] == "London"


async def test_a_keyed_api_asks_for_its_secret_by_name(home, server):
    with KeyedServer() as api:
        async with opened(home) as app:
            script_share_price(server, api)
            await app.send("share price of ACME")
            await app.sees("Allow share_price")
            await app.press("y")
            await app.sees("What is the value of the secret")
            await app.send(api.KEY)
            await app.sees("built", f"{api.price('ACME'):g}")
            assert api.KEY not in app.screen


async def test_a_download_is_previewed(home, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with SiteServer() as site:
        async with opened(home) as app:
            script_download(server, f"{site.origin}/file.bin")
            await app.send(f"download {site.origin}/file.bin to got.bin")
            await app.sees("Apply this?")
            assert not (tmp_path / "got.bin").exists()
            await app.press("y")
            await app.sees("Applied")
    assert (tmp_path / "got.bin").read_bytes() == site.DOWNLOAD


async def test_a_package_is_shown_with_the_summary_of_the_index(home, server, monkeypatch):
    with IndexServer() as index:
        index.use(monkeypatch)
        async with opened(home) as app:
            script_package(server)
            await app.send("say 'hey' louder")
            await app.sees("Allow louder", "shout 1.0")
            await app.press("y")
            await app.sees("HEY!")


async def test_a_plan_of_two_steps_runs_to_its_end(home, server):
    with SiteServer() as site:
        async with opened(home, size=(100, 50)) as app:
            script_two_steps(server, f"{site.origin}/text")
            await app.send(f"fetch {site.origin}/text and count its words")
            await app.sees("Step 1 is done", "● built")
            assert app.workspace.conversation.current.answer.result == 7
