"""Loopback servers that stand in for the web. Each is a context manager with `.origin`, `.host` and `.requests`."""

import base64
import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from urllib.parse import parse_qs, urlsplit
from zoneinfo import ZoneInfo

from tests.scripted import LoopbackServer


@dataclass(frozen=True)
class Visit:
    method: str
    path: str
    query: dict
    """A repeated parameter's values are joined with commas."""
    headers: dict
    """With lower-case names."""
    body: bytes


class WebServer(LoopbackServer):
    """Answers from `routes`: by path, a (status, body[, headers]) or a function of the Visit that returns one."""

    def __init__(self, routes=None):
        self.routes = dict(routes or {})
        self.requests = []

    def handle(self, http):
        parts = urlsplit(http.path)
        query = {name: ",".join(values) for name, values in parse_qs(parts.query).items()}
        headers = {name.lower(): value for name, value in http.headers.items()}
        visit = Visit(http.command, parts.path, query, headers, http.content())
        self.requests.append(visit)
        route = self.routes.get(visit.path, (404, {"error": "not found"}))
        http.answer(*(route(visit) if callable(route) else route))


class SiteServer(WebServer):
    """A page, a download, a sink for POSTs, an echo, a redirect (?to=URL), and routes that go wrong."""

    PAGE = "<html><head><title>Harbour</title></head><body><p>Seven boats left the harbour at dawn.</p></body></html>"
    TEXT = "seven boats left the harbour at dawn"
    DOWNLOAD = bytes(range(256)) * 40

    def __init__(self, routes=None):
        super().__init__(
            {
                "/page": (200, self.PAGE, {"Set-Cookie": "visitor=cookie-value"}),
                "/text": (200, self.TEXT, {"Content-Type": "text/plain; charset=utf-8"}),
                "/file.bin": (200, self.DOWNLOAD),
                "/sink": lambda visit: (201, {"received": len(visit.body)}),
                "/echo": lambda visit: (
                    200,
                    {"query": visit.query, "headers": visit.headers, "body": visit.body.decode()},
                ),
                "/redirect": lambda visit: (302, "", {"Location": visit.query["to"]}),
                "/missing": (404, {"error": "not found"}),
                "/busy": (429, {"error": "slow down"}, {"Retry-After": "30"}),
                "/broken": (500, {"error": "broken"}),
                "/slow": self._slow,
                **(routes or {}),
            }
        )

    @property
    def posted(self):
        return [visit for visit in self.requests if visit.method not in ("GET", "HEAD")]

    def _slow(self, visit):
        self.closing.wait()
        return 200, "late"


class KeyedServer(WebServer):
    """/v1/quote?symbol=ACME, for a key given as ?key=, X-Api-Key, a bearer token or a basic password."""

    KEY = "fake-key-7c1e9b42d6"

    def __init__(self, key=KEY):
        super().__init__({"/v1/quote": self._quote})
        self.key = key

    def _quote(self, visit):
        scheme, _, token = visit.headers.get("authorization", "").partition(" ")
        if scheme == "Basic":
            token = base64.b64decode(token).decode().partition(":")[2]
        if self.key not in (visit.query.get("key"), visit.headers.get("x-api-key"), token):
            return 401, {"error": "a valid key is required"}
        symbol = visit.query.get("symbol", "")
        return 200, {"symbol": symbol, "price": self.price(symbol), "currency": "USD"}

    @staticmethod
    def price(symbol):
        return sum(symbol.encode()) / 4


PLACES = {
    "Beijing": (39.9075, 116.39723, "Asia/Shanghai", "China", "CN"),
    "Berlin": (52.52437, 13.41053, "Europe/Berlin", "Germany", "DE"),
    "Leeds": (53.79648, -1.54785, "Europe/London", "United Kingdom", "GB"),
    "London": (51.50853, -0.12574, "Europe/London", "United Kingdom", "GB"),
    "New York": (40.71427, -74.00597, "America/New_York", "United States", "US"),
    "Paris": (48.85341, 2.3488, "Europe/Paris", "France", "FR"),
    "Tokyo": (35.6895, 139.69171, "Asia/Tokyo", "Japan", "JP"),
}
DAILY = {
    "temperature_2m_max": ("°C", lambda high: high),
    "temperature_2m_min": ("°C", lambda high: high - 8),
    "temperature_2m_mean": ("°C", lambda high: high - 4),
    "precipitation_sum": ("mm", lambda high: high % 3),
    "precipitation_probability_max": ("%", lambda high: int(high) % 10 * 10),
    "wind_speed_10m_max": ("km/h", lambda high: high % 7 + 10),
    "weather_code": ("wmo code", lambda high: int(high) % 4),
    "weathercode": ("wmo code", lambda high: int(high) % 4),
}


class WeatherServer(WebServer):
    """/v1/search, and the daily and current parts of /v1/forecast, in Open-Meteo's form, with invented weather."""

    def __init__(self):
        super().__init__({"/v1/search": self._search, "/v1/forecast": self._forecast})

    @staticmethod
    def high(latitude, day):
        """The day's temperature_2m_max."""
        return round(40 - latitude / 2) + day.toordinal() % 5 + 0.5

    def _search(self, visit):
        wanted = visit.query.get("name", "").lower()
        fields = ("latitude", "longitude", "timezone", "country", "country_code")
        results = [
            {"id": number, "name": name, "elevation": 30.0, **dict(zip(fields, place, strict=True))}
            for number, (name, place) in enumerate(PLACES.items(), 1)
            if len(wanted) > 1 and name.lower().startswith(wanted)
        ]
        return 200, ({"results": results} if results else {}) | {"generationtime_ms": 0.4}

    def _forecast(self, visit):
        query = visit.query
        try:
            latitude, longitude = float(query["latitude"]), float(query["longitude"])
            zone = query.get("timezone", "GMT")
            if zone == "auto":
                zone = min(PLACES.values(), key=lambda place: abs(place[1] - longitude))[2]
            now = datetime.now(ZoneInfo(zone))
            first, count = now.date(), int(query.get("forecast_days", 7))
            if "start_date" in query:
                first = date.fromisoformat(query["start_date"])
                count = (date.fromisoformat(query["end_date"]) - first).days + 1
            if not 0 <= count <= 16:
                raise ValueError("forecast_days")
            variables = {name: DAILY[name] for name in filter(None, query.get("daily", "").split(","))}
        except (KeyError, ValueError) as error:
            return 400, {"error": True, "reason": f"Invalid or missing value: {error}"}
        days = [first + timedelta(offset) for offset in range(count)]
        reply = {"latitude": latitude, "longitude": longitude, "generationtime_ms": 0.1, "elevation": 30.0}
        reply |= {"timezone": zone, "timezone_abbreviation": now.tzname()}
        reply["utc_offset_seconds"] = int(now.utcoffset().total_seconds())
        hour, temperature = f"{now:%Y-%m-%dT%H:00}", self.high(latitude, now.date()) - 3
        if query.get("current_weather", "").lower() == "true":
            reply["current_weather"] = {"time": hour, "temperature": temperature, "windspeed": 9.0, "weathercode": 1}
        if "current" in query:
            known = {"temperature_2m": temperature, "wind_speed_10m": 9.0, "weather_code": 1}
            reply["current"] = {"time": hour} | {name: known.get(name, 0) for name in query["current"].split(",")}
        if variables:
            reply["daily_units"] = {"time": "iso8601"} | {name: unit for name, (unit, _) in variables.items()}
            reply["daily"] = {"time": [day.isoformat() for day in days]} | {
                name: [value(self.high(latitude, day)) for day in days] for name, (_, value) in variables.items()
            }
        return 200, reply


class IndexServer(WebServer):
    """A package index. It starts with `shout` (`shout.shout(text)`), which depends on `shout-marks`."""

    def __init__(self):
        super().__init__()
        self._files = defaultdict(list)
        self.add_wheel("shout-marks", "2.0", "MARK = '!'\n")
        source = "from shout_marks import MARK\n\n\ndef shout(text):\n    return text.upper() + MARK\n"
        self.add_wheel("shout", "1.0", source, summary="Says it louder", requires=["shout-marks"])

    def use(self, monkeypatch):
        """Make this the only index that an installer knows."""
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{self.origin}/simple")
        monkeypatch.setenv("UV_NO_CONFIG", "1")
        for variable in ("UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_OFFLINE"):
            monkeypatch.delenv(variable, raising=False)
        return self

    def add_wheel(self, name, version, source, summary="A package for tests", requires=()):
        module = name.replace("-", "_")
        info = f"{module}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: {summary}\n"
        files = {
            f"{module}/__init__.py": source,
            f"{info}/METADATA": metadata + "".join(f"Requires-Dist: {other}\n" for other in requires),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)
        self.add_file(name, f"{module}-{version}-py3-none-any.whl", content.getvalue())

    def add_file(self, name, filename, content):
        self._files[name].append(filename)
        self.routes[f"/files/{filename}"] = (200, content)
        self.routes[f"/simple/{name}/"] = (200, "".join(f'<a href="/files/{f}">{f}</a>' for f in self._files[name]))
