"""Scripted replies for builds that need the web, a secret, a package or two steps."""

from tests.replies import fenced, job, plan, script_build

FORECAST = """
def weather_forecast(city, days):
    place = requests.get("ORIGIN/v1/search", params={"name": city}).json()["results"][0]
    query = {"daily": "temperature_2m_max", "forecast_days": days + 1, "timezone": "auto"}
    query |= {"latitude": place["latitude"], "longitude": place["longitude"]}
    reply = requests.get("ORIGIN/v1/forecast", params=query)
    reply.raise_for_status()
    daily = reply.json()["daily"]
    return [{"day": day, "high": high} for day, high in zip(daily["time"], daily["temperature_2m_max"])][1:]
"""
FETCH = "def fetch_page(url):\n    reply = requests.get(url)\n    reply.raise_for_status()\n    return reply.text"
FETCH_TESTS = """
serve("https://example.org/a", "one")
serve("https://example.org/b", "two 2")
assert fetch_page("https://example.org/a") == "one"
assert fetch_page("https://example.org/b") == "two 2"
"""
COUNT = "def count_words(text):\n    return len(text.split())"
COUNT_TESTS = "assert count_words('a b') == 2\nassert count_words('x y  z') == 3"


def script_weather(server, weather, city):
    signature = "weather_forecast(city: str, days: int) -> list[dict]"
    need = job(signature, "Forecast the weather.", {"city": city, "days": 2}, "weather", hosts=[weather.host])
    tests = "assert len(weather_forecast('Paris', 3)) == 3\nassert weather_forecast('Tokyo', 1)[0]['high'] > -90"
    script_build(server, need, FORECAST.replace("ORIGIN", weather.origin), tests)


def script_share_price(server, api):
    code = (
        f"def share_price(symbol):\n    query = {{'symbol': symbol, 'key': os.environ['QUOTES_KEY']}}\n"
        f"    return requests.get('{api.origin}/v1/quote', params=query).json()['price']"
    )
    need = job(
        "share_price(symbol: str) -> float",
        "Get a share price.",
        {"symbol": "ACME"},
        hosts=[api.host],
        secrets=["QUOTES_KEY"],
    )
    script_build(server, need, code, "assert share_price('AB') > 0\nassert share_price('XYZ') > 0")


def script_download(server, url):
    code = "def download(url, target):\n    return target.write_bytes(requests.get(url).content)"
    tests = "\n".join(
        f"def test_{name}(tmp_path):\n    serve('https://example.org/{name}', '{name}')\n"
        f"    download('https://example.org/{name}', tmp_path / 'f')\n"
        f"    assert (tmp_path / 'f').read_text() == '{name}'"
        for name in ("a", "bc")
    )
    script_build(
        server,
        job("download(url: str, target: Path) -> int", "Download a file.", {"url": url, "target": "got.bin"}),
        code,
        tests,
    )


def script_package(server):
    need = job("louder(text: str) -> str", "Say a text louder.", {"text": "hey"}, packages=["shout"])
    script_build(
        server,
        need,
        "import shout\ndef louder(text):\n    return shout.shout(text)",
        "assert louder('a') == 'A!'\nassert louder('bc') == 'BC!'",
    )


def script_two_steps(server, url):
    fetch = job("fetch_page(url: str) -> str", "Fetch a page.", {"url": url}, id="page")
    count = job("count_words(text: str) -> int", "Count words.", {"text": {"$ref": "page"}})
    server.on("decide", plan(fetch, count))
    server.on("tests", lambda text: fenced(FETCH_TESTS if "def fetch_page" in text else COUNT_TESTS))
    for purpose in ("candidate", "repair"):
        server.on(purpose, lambda text: fenced(FETCH if "def fetch_page" in text else COUNT))
