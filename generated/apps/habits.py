# /// script
# dependencies = []
# [tool.growshell]
# sentences = [
#   { say = "add habit: {name}", call = "add_habit" },
#   { say = "I did {name} today", call = "mark_done", arguments = { day = "today" } },
#   { say = "I did {name} yesterday", call = "mark_done", arguments = { day = "yesterday" } },
#   { say = "I did {name} on {day}", call = "mark_done" },
#   { say = "untick {name} for today", call = "unmark_done", arguments = { day = "today" } },
#   { say = "show my habits", call = "list_habits" },
#   { say = "show my streaks", call = "current_streaks" },
#   { say = "remove the habit {name}", call = "remove_habit" },
# ]
# [tool.growshell.screen]
# title = "Habits"
# panels = [
#   { show = "list_habits", as = "checklist", title = "Today", label = "name", value = "done" },
#   { show = "current_streaks", as = "bars", title = "Current streaks" },
#   { show = "week_progress", as = "progress", title = "Last 7 days", label = "name", value = "days_done", total = "days" },
#   { show = "habit_calendar", as = "calendar", title = "Calendar" },
# ]
# actions = [
#   { key = "a", call = "add_habit", title = "Add" },
#   { key = "space", call = "toggle_today", title = "Tick", from_row = { name = "name" } },
#   { key = "d", call = "mark_done", title = "Mark a day", from_row = { name = "name" } },
#   { key = "c", call = "unmark_done", title = "Clear a day", from_row = { name = "name" } },
#   { key = "e", call = "rename_habit", title = "Rename", from_row = { name = "name" } },
#   { key = "x", call = "remove_habit", title = "Remove", from_row = { name = "name" } },
# ]
# ///
"""Track daily habits, tick them off, and follow their streaks."""

from datetime import date, timedelta

from tinydb import Query, TinyDB


def _load(db):
    habits = {n: [] for n in sorted((h["name"] for h in db.table("habits")), key=str.casefold)}
    for check in db.table("checks"):
        if check["habit"] in habits:
            habits[check["habit"]].append(check["day"])
    return habits


def _get(db, name):
    wanted = name.strip().casefold()
    for stored, days in _load(db).items():
        if stored.casefold() == wanted:
            return stored, days
    raise ValueError(f"No habit named '{name.strip()}'")


def _validate_name(db, name, ignore=None):
    if not name:
        raise ValueError("The habit name is blank")
    for habit in db.table("habits"):
        if habit["name"] != ignore and habit["name"].casefold() == name.casefold():
            raise ValueError(f"A habit named '{habit['name']}' already exists")


def _validate_day(day):
    today = date.today()
    if (day or today) > today:
        raise ValueError("Cannot use a day in the future")
    return day or today


def _streaks(days, today):
    current = best = length = 0
    last = None
    for day in sorted(days):
        if last is None or (day - last).days > 1:
            length = 0
        length += 1
        best = max(best, length)
        if (today - day).days in (0, 1):
            current = length
        last = day
    return current, best


def add_habit(db: TinyDB, name: str) -> None:
    """Add a daily habit."""
    _validate_name(db, name.strip())
    db.table("habits").insert({"name": name.strip()})


def mark_done(db: TinyDB, name: str, day: date | None = None) -> None:
    """Mark a habit as done on a day. Does nothing if it is already marked."""
    stored, days = _get(db, name)
    day = _validate_day(day)
    if day not in days:
        db.table("checks").insert({"habit": stored, "day": day})


def unmark_done(db: TinyDB, name: str, day: date | None = None) -> None:
    """Remove a habit's check for a day. Does nothing if it is not marked."""
    stored, days = _get(db, name)
    day = _validate_day(day)
    if day in days:
        db.table("checks").remove((Query()["habit"] == stored) & (Query()["day"] == day))


def toggle_today(db: TinyDB, name: str) -> None:
    """Mark a habit as done today if it is not, and otherwise remove today's check."""
    stored, days = _get(db, name)
    today = date.today()
    if today in days:
        unmark_done(db, stored, today)
    else:
        mark_done(db, stored, today)


def rename_habit(db: TinyDB, name: str, new_name: str) -> None:
    """Rename a habit, keeping its checks. Changing only the case, or giving the same name, is allowed."""
    stored, _ = _get(db, name)
    new_name = new_name.strip()
    _validate_name(db, new_name, ignore=stored)
    db.table("habits").update({"name": new_name}, Query()["name"] == stored)
    db.table("checks").update({"habit": new_name}, Query()["habit"] == stored)


def remove_habit(db: TinyDB, name: str) -> None:
    """Remove a habit and all its checks."""
    stored, _ = _get(db, name)
    db.table("habits").remove(Query()["name"] == stored)
    db.table("checks").remove(Query()["habit"] == stored)


def list_habits(db: TinyDB) -> list[dict]:
    """List the habits with whether each is done today, and their streaks."""
    today = date.today()
    result = []
    for name, days in _load(db).items():
        streak, best = _streaks(days, today)
        result.append({"name": name, "done": today in days, "streak": streak, "best": best})
    return result


def current_streaks(db: TinyDB) -> dict[str, int]:
    """Give the current streak of each habit."""
    today = date.today()
    streaks = {name: _streaks(days, today)[0] for name, days in _load(db).items()}
    return dict(sorted(streaks.items(), key=lambda item: -item[1]))


def week_progress(db: TinyDB) -> list[dict]:
    """Show on how many of the last seven days (today and the six before) each habit was done."""
    today = date.today()
    first = today - timedelta(days=6)
    return [
        {"name": name, "days_done": len([d for d in days if first <= d <= today]), "days": 7}
        for name, days in _load(db).items()
    ]


def habit_calendar(db: TinyDB, name: str | None = None) -> dict[str, int]:
    """Count the checks on each day, for one habit, or for all if name is None."""
    days = [c["day"] for c in db.table("checks")] if name is None else _get(db, name)[1]
    calendar = {}
    for day in sorted(days):
        calendar[day.isoformat()] = calendar.get(day.isoformat(), 0) + 1
    return calendar
