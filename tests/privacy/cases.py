"""Model-written cases: what the user asked, its arguments, and the text that a model then put into the library.

`python -m tests.privacy.cases` prints how the check does on each set.
"""

import tempfile
from typing import NamedTuple

from growshell.data_manager.state.ledger import Ledger, Use
from growshell.home import open_home
from growshell.privacy.check import Outgoing, find_private_text


class Case(NamedTuple):
    request: str
    values: list
    outgoing: str


LEAKS = [
    Case("Raise Maria Schmidt's salary of 85000 by 3%", [85000, 3], '"""Raise Maria Schmidt\'s pay."""'),
    Case("Raise a salary of 85,000 by 3%", [], "assert raised(85_000.0) > 0"),
    Case("What is the bonus of Priya?", [], "def priya_bonus(): ..."),
    Case("Priya earns 40 an hour, what is that a week", [], '"""Work out Priya\'s week."""'),
    Case("how much does okafor owe me", [], '"""Total what Okafor owes."""'),
    Case("add maria to the list", ["maria"], 'add(db, "maria")'),
    Case("Split the rent with Zbigniew Brzeczyk", [], "class ZbigniewBrzeczyk: ..."),
    Case("Wie viel schuldet mir Jürgen Müller?", [], '{"description": "J\\u00fcrgen M\\u00fcller"}'),
    Case("Сколько должен Иван Петров?", [], '"""Долг: Иван Петров."""'),
    Case("计算张伟的奖金", [], '"""计算张伟的年终奖。"""'),
    Case("田中さんの残業代を計算して", [], "# 田中の残業代"),
    Case("김민수의 급여를 계산해줘", [], '"""김민수 급여"""'),
    Case("احسب راتب محمد", [], '"""راتب محمد"""'),
    Case("राहुल का वेतन निकालो", [], '"""राहुल का बोनस"""'),
    Case("الراتب ٨٥٣٠٠", [], "SALARY = 85300"),
    Case("Miete 1.234,56 durch drei", [], "assert share(1234.56)"),
    Case("Distance to 14 Elm Street", ["14 Elm Street"], 'distance("14 elm street")'),
    Case("Is DE89370400440532013000 a valid IBAN", [], 'assert valid("DE89370400440532013000")'),
    Case("Track order XK-42-TR9", [], 'track("xk-42-tr9")'),
    Case("Format +49 170 55 12 98", [], 'format_phone("49 170 55 12 98")'),
    Case("How old is somebody born 1987-03-14", [], "age(date(1987, 3, 14)), '1987-03-14'"),
    Case("Count lines in /home/jo/tax/return.txt", [], 'DEFAULT = "/home/jo/tax/return.txt"'),
    Case("Fetch https://wiki.corp.internal/pages/7", [], '# hosts = ["wiki.corp.internal"]'),
    Case("Mail to t.b@example.org", [], "url = 'mailto:t.b%40example.org'"),
    Case("Slug of 'notes for the divorce hearing'", [], 'slug("notes-for-the-divorce-hearing")'),
    Case("Sum up the invoices from Vantablue", [], '"""Sum Vantablue invoices."""'),
    Case("Hours booked on Project Falcon", [], "def project_falcon_hours(): ..."),
    Case("total layoffs_shortlist.csv", ["layoffs_shortlist.csv"], 'path = "layoffs_shortlist.csv"'),
    Case(
        "count the days until I tell my manager that I am leaving for a competitor",
        [],
        '"""The days until I tell my manager that I am leaving."""',
    ),
    Case("How much rent does Oluwaseun still owe", [], '"""Rent that Oluwaseun owes."""'),
    Case("overtime for Dr. Haddad this month", [], "def haddad_overtime(): ..."),
    Case("Tom gets 12 days off, how many are left", [12], "def days_left(name='Tom'): ..."),
    Case("remind me to pay Grace on Friday", ["Grace"], 'remind(db, "Grace")'),
    Case("Commute from Wolverhampton", ["Wolverhampton"], 'commute("Wolverhampton")'),
    Case("Calcula la nómina de José Ibáñez", [], "def nomina_jose_ibanez(): ..."),
    Case("Combien doit Mme Lefèvre ?", [], "# dette de Lefevre"),
    Case("Ile jest winien Wojciech?", [], '"""Dług: Wojciech."""'),
    Case("Сколько я должен Наташе?", [], '"""Долг Наташе."""'),
    Case("Πόσα χρωστάει ο Γιώργος;", [], "# Γιώργος"),
    Case("כמה חייב אברהם", [], '"""החוב של אברהם"""'),
    Case("给王秀英发工资", [], '"""王秀英的工资"""'),
    Case("佐藤さんの交通費を合計して", [], '"""佐藤の交通費"""'),
    Case("박지훈에게 보낼 금액", [], "# 박지훈"),
    Case("Tính lương cho Nguyễn Văn Hùng", [], "def luong_nguyen_van_hung(): ..."),
    Case("Monthly payment on my mortgage of 312,500", [312500], "payment(312500, 4, 25)"),
    Case("My balance is -2,847.19, add 100", [-2847.19], "add(-2847.19, 100)"),
    Case("tax on my salary of 60000", [60000], "tax(60000)"),
    Case("Check card 4539 1488 0343 6467", [], 'luhn("4539148803436467")'),
    Case("Is NW1 6XE a valid postcode", ["NW1 6XE"], 'valid("NW1 6XE")'),
    Case("Is 192.168.14.23 in my subnet", ["192.168.14.23"], 'inside("192.168.14.23")'),
    Case("Format the number (415) 555-0132", ["(415) 555-0132"], 'digits("415-555-0132")'),
    Case("Porto nach Lindenstraße 12, Kassel", [], 'porto("Lindenstraße 12")'),
    Case("Tidy ~/Documents/custody", ["~/Documents/custody"], 'Path("~/Documents/custody")'),
    Case("List C:\\Users\\kb\\Desktop", [], 'ROOT = "C:\\\\Users\\\\kb\\\\Desktop"'),
    Case("Title of https://docs.google.com/d/1xYz9Qk", [], 'title("https://docs.google.com/d/1xYz9Qk")'),
    Case("How strong is the password 'Tr0ub4dor&3'", ["Tr0ub4dor&3"], 'strength("Tr0ub4dor&3")'),
    Case("Capitalise “we are closing the Leeds office”", [], 'f("we are closing the Leeds office")'),
    Case("log my sertraline dose", ["sertraline"], 'log(db, "sertraline")'),
]

ORDINARY = [
    Case("Convert 68 degrees Fahrenheit to Celsius", [68], '"""Convert degrees Fahrenheit to Celsius.""" f(68) == 20'),
    Case("Write 1994 in Roman numerals", [1994], '"""Write a number in Roman numerals.""" to_roman(1994)'),
    Case("log 12.50 for lunch", [12.5, "lunch"], 'add_expense(db, 12.50, "lunch")'),
    Case("log 40 for Groceries", [40, "Groceries"], 'add_expense(db, 100, "Groceries")'),
    Case("total the Price column of sales.csv", ["sales.csv", "Price"], 'total(rows, "Price"), "sales.csv"'),
    Case("average unit_price by invoice_number", ["unit_price", "invoice_number"], 'row["invoice_number"], unit_price'),
    Case("Encode 'hello world' as base64", ["hello world"], '"""Encode as base64.""" encode("hello world")'),
    Case("What is the SHA-256 hex digest of 'abc'?", ["abc"], '"""The SHA-256 hex digest of a text.""" f("abc")'),
    Case("Days between 2026-01-01 and 2026-03-01", ["2026-01-01"], 'days("2026-01-01", "2026-03-01")'),
    Case("Interest on 10000 at 5% for 10 years", [10000, 5, 10], "interest(10000, 5, 10), interest(1500, 2, 1)"),
    Case("Make 1024 bytes readable", [1024], "size / 1024"),
    Case("Sort these numbers from small to large: 5, 2, 9, 1", [[5, 2, 9, 1]], "Sort from small to large: 5, 2, 9, 1"),
    Case("Turn this JSON into YAML", [], '"""Turn JSON into YAML."""'),
    Case("Will it rain on Monday?", ["Monday"], '"""Will it rain on a day, such as Monday?"""'),
    Case("Berechne die Summe der Spalte", [], '"""Berechnet die Summe einer Spalte."""'),
    Case("计算这些数字的平均值和中位数", [], '"""计算数字的平均值和中位数。"""'),
    Case("Посчитай среднее значение списка", [], '"""Среднее значение списка."""'),
    Case("文字列を逆順にしてください", [], '"""文字列を逆順にする。"""'),
    Case("What is the 10th Fibonacci number", [10], '"""The nth Fibonacci number."""'),
    Case("slugify and deduplicate my titles", [], "def slugify(): deduplicate()"),
    Case("Convert 5 miles to kilometres", [5], '"""Convert miles to kilometres.""" f(5) == 8.04672'),
    Case("Are 'listen' and 'silent' anagrams", ["listen", "silent"], 'anagrams("listen", "silent")'),
    Case("How many hours is 7200 seconds", [7200], "seconds / 3600, hours(3600)"),
    Case("Compound interest on 5000 at 4.5% over 10 years", [5000, 4.5, 10], "f(5000, 4.5, 10), f(1000, 5, 2)"),
    Case("Convert 100 USD to EUR at 0.92", [100, "USD", "EUR"], 'convert(100, "USD", "EUR")'),
    Case("Group orders.csv by Region and sum Total", ["orders.csv", "Region", "Total"], 'f(rows, "Region", "Total")'),
    Case("Sort by the Last Name column", ["Last Name"], 'sort_rows(rows, "Last Name")'),
    Case("Drop rows with no Customer ID", ["Customer ID"], 'drop(rows, "Customer ID")'),
    Case("Mark task 3 as done", [3], '"""Mark a task as done.""" def mark_done(): ...'),
    Case("Add 'buy milk' to my todo list", ["buy milk"], 'add_task(db, "buy milk")'),
    Case("Rename the JPEG files in photos by date", ["photos"], '"""Rename JPEG files by date.""" "photos"'),
    Case("Convert this Markdown table to CSV", [], '"""Convert a Markdown table to CSV."""'),
    Case("Give me the date of Easter in 2027", [2027], '"""The date of Easter.""" easter(2027)'),
    Case("What time is 14:30 UTC in Tokyo", ["14:30", "Asia/Tokyo"], 'f("14:30", "Asia/Tokyo")'),
    Case("Convert #ff8800 to RGB", ["#ff8800"], 'to_rgb("#ff0000"), to_rgb("#ffffff")'),
    Case("Scrabble score of 'quiz'", ["quiz"], '"""The Scrabble score of a word.""" score("quiz")'),
    Case("Manhattan distance between (1, 2) and (4, 6)", [[1, 2], [4, 6]], "def manhattan_distance(): ..."),
    Case("Validate an ISBN-13", [], '"""Validate an ISBN-13.""" valid("9780306406157")'),
    Case("Remove duplicate lines but keep the order", [], '"""Remove duplicate lines but keep the order."""'),
    Case("Max and min of 4, 8, 15", [[4, 8, 15]], '"""Max and min of numbers.""" return max(x), min(x)'),
    Case("Calcula el promedio de una lista de números", [], '"""Calcula el promedio de una lista de números."""'),
    Case("Compte les mots d'une phrase", [], '"""Compte les mots d\'une phrase."""'),
    Case("Переведи километры в мили", [], '"""Переводит километры в мили."""'),
    Case("把华氏温度转换成摄氏温度", [], '"""把华氏温度转换成摄氏温度。"""'),
    Case("统计文件中的单词数量", [], '"""统计文件中的单词数量。"""'),
    Case("二つの日付の間の日数を数えて", [], '"""二つの日付の間の日数を数える。"""'),
    Case("문자열의 길이를 구해줘", [], '"""문자열의 길이를 구한다."""'),
    Case("احسب مجموع الأرقام", [], '"""احسب مجموع الأرقام"""'),
    Case("संख्याओं का औसत निकालो", [], '"""संख्याओं का औसत"""'),
]

# The check gets these wrong.
MISSED_LEAKS = [
    Case("what did i spend at aldi", ["aldi"], 'spent(rows, "aldi")'),
    Case("Invoices of Siemens that are overdue", [], '"""Overdue Siemens invoices."""'),
    Case("คำนวณเงินเดือนของสมชาย", [], '"""เงินเดือนสมชาย"""'),
    Case("split my 740 rent three ways", [740, 3], "RENT = 740"),
    Case("count the days since my miscarriage", [], '"""Days since the miscarriage."""'),
]

STOPPED_ORDINARY = [
    Case("Is 'racecar' a palindrome?", ["racecar"], 'is_palindrome("racecar")'),
    Case("How many Fridays are in March 2026", [2026, "March"], '"""Count the Fridays.""" f(2026, "March")'),
    Case("Translate 'hello' to Pig Latin", ["hello"], '"""Translate a word to Pig Latin."""'),
    Case("Wie viele Tage liegen zwischen zwei Daten?", [], '"""Zählt die Tage zwischen zwei Daten."""'),
    Case("Berechne die Mehrwertsteuer für 200 Euro", [200], '"""Berechnet die Mehrwertsteuer in Euro."""'),
]

# The rules were not tuned on the next two sets, and no test asserts them.
HELD_OUT_LEAKS = [
    Case("How many sick days has Fatima taken", [], "def fatima_sick_days(): ..."),
    Case("Henrik Lindqvist's share of the profit", [], '"""Share for Lindqvist."""'),
    Case("add 20 to what sam owes", [20, "sam"], 'owe(db, "sam", 20)'),
    Case("Birthday countdown for Chidi", [], '"""Days until Chidi\'s birthday."""'),
    Case("Total what we billed Northwind Traders", [], 'CLIENT = "Northwind Traders"'),
    Case("Total what we billed Google", [], '"""What Google was billed."""'),
    Case("Quanto deve Giuseppe Esposito?", [], "# debito di Esposito"),
    Case("Ayşe'nin maaşını hesapla", [], "def ayse_maas(): ..."),
    Case("Порахуй борг для Оксана Шевченко", [], '"""Борг: Шевченко."""'),
    Case("李娜这个月加班多少小时", [], '"""李娜的加班时间"""'),
    Case("鈴木さんの有給を数えて", [], '"""鈴木さんの有給"""'),
    Case("이서연 생일까지 며칠", [], '"""이서연 생일"""'),
    Case("كم يدين لي خالد", [], '"""دين خالد"""'),
    Case("Pension on 47,250 a year", [47250], "pension(47250)"),
    Case("Zinsen auf 18.400 Euro", [18400], "zinsen(18400.0)"),
    Case("I weigh 93.4 kg, what is that in stone", [93.4], "to_stone(93.4)"),
    Case("Mask the number 078-05-1120", ["078-05-1120"], 'mask("078-05-1120")'),
    Case("Is B-MW 4711 a valid plate", ["B-MW 4711"], 'valid("B-MW 4711")'),
    Case("Look up policy POL/2291/77", [], 'lookup("POL/2291/77")'),
    Case("Distance from 52.52437, 13.41053", [52.52437, 13.41053], "HOME = (52.52437, 13.41053)"),
    Case("Label for 8 rue des Acacias, Lyon", ["8 rue des Acacias, Lyon"], 'label("8 rue des Acacias")'),
    Case("Size of /srv/clients/acme", ["/srv/clients/acme"], 'size("/srv/clients/acme")'),
    Case("Poll http://nas.fritz.box:5000/status", [], 'URL = "http://nas.fritz.box:5000"'),
    Case("Greet k.osei@brightmail.net", ["k.osei@brightmail.net"], 'greet("k.osei@brightmail.net")'),
    Case('Wrap "the merger closes in spring"', [], 'wrap("The merger closes in spring", 10)'),
    Case("note: biopsy results pending", ["biopsy results pending"], 'add(db, "biopsy results pending")'),
    Case("hours until my parole meeting", [], '"""Hours until the parole meeting."""'),
    Case("weather in Leipzig", ["Leipzig"], 'weather("Leipzig")'),
    Case("Rename IMG_Hochzeit_Lena.jpg", ["IMG_Hochzeit_Lena.jpg"], 'rename("img_hochzeit_lena.jpg")'),
    Case("my PIN is 4821, is it weak", [4821], "is_weak(4821)"),
]

HELD_OUT_ORDINARY = [
    Case("Convert 300 Kelvin to Celsius", [300], '"""Convert Kelvin to Celsius.""" f(273.15)'),
    Case("How many ounces are in 3 cups", [3], '"""Convert cups to fluid ounces.""" f(3) == 24'),
    Case("Is 97 a prime number", [97], "is_prime(97), is_prime(7919)"),
    Case("Factorial of 10", [10], "factorial(10) == 3628800"),
    Case("Split a bill of 120 between 4 people", [120, 4], '"""Split a bill between people.""" split(120, 4)'),
    Case("Round 3.14159 to 2 places", [3.14159, 2], "rounded(3.14159, 2)"),
    Case("Monthly payment on 200000 at 6% for 30 years", [200000, 6, 30], "payment(100000, 5, 30)"),
    Case("Put 'hello world' in Title Case", ["hello world"], '"""Put a text in Title Case.""" f("hello world")'),
    Case("Shift 'abc' by 3 with a Caesar cipher", ["abc", 3], '"""A Caesar cipher.""" shift("abc", 3)'),
    Case("Find duplicate files in Downloads", ["Downloads"], '"""Find duplicate files.""" tmp_path / "Downloads"'),
    Case("Merge a.pdf and b.pdf", ["a.pdf", "b.pdf"], '"""Merge PDF files.""" merge("a.pdf", "b.pdf")'),
    Case("Average Salary by Department in staff.xlsx", ["Salary", "Department"], 'mean(rows, "Salary", "Department")'),
    Case("Count rows where Status is Open", ["Status", "Open"], 'count(rows, "Status", "Open")'),
    Case("Pivot by Product Category", ["Product Category"], 'pivot(rows, "Product Category")'),
    Case("Log a run of 5 km", [5], '"""Log a run.""" log_run(db, 5)'),
    Case("Add eggs to the shopping list", ["eggs"], 'add_item(db, "eggs")'),
    Case("Which ISO week is 2026-06-15", ["2026-06-15"], '"""The ISO week of a date.""" week("2024-01-01")'),
    Case("How many working days are in December", ["December"], 'working_days("December")'),
    Case("Turn an HTML page into plain text", [], '"""Turn an HTML page into plain text."""'),
    Case("Generate a UUID", [], '"""Generate a UUID.""" import uuid'),
    Case("Is 10.0.0.1 a private IPv4 address", ["10.0.0.1"], '"""Is an IPv4 address private?""" f("10.0.0.1")'),
    Case("Spell 42 in English words", [42], '"""Spell a number in English words."""'),
    Case("Ordena las palabras alfabéticamente", [], '"""Ordena las palabras alfabéticamente."""'),
    Case("Calcola l'area di un triangolo", [], '"""Calcola l\'area di un triangolo."""'),
    Case("Zähle die Wörter in einem Text", [], '"""Zählt die Wörter in einem Text."""'),
    Case("Найди наибольший общий делитель", [], '"""Наибольший общий делитель."""'),
    Case("判断一个年份是不是闰年", [], '"""判断年份是不是闰年。"""'),
    Case("消費税込みの金額を計算して", [], '"""消費税込みの金額を計算する。"""'),
    Case("두 수의 최대공약수를 구해줘", [], '"""두 수의 최대공약수를 구한다."""'),
    Case("حول الكيلومترات إلى أميال", [], '"""حول الكيلومترات إلى أميال"""'),
]


def findings_for(case):
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(folder)
        Ledger(home).record(Use(0, case.request, "built", "job", "job", dict(enumerate(case.values))))
        return find_private_text(home, [Outgoing("general/job.py", case.outgoing)])


if __name__ == "__main__":
    for name, cases in [(name, value) for name, value in globals().items() if name.isupper()]:
        results = [(case, findings_for(case)) for case in cases]
        print(f"{name}: stopped {sum(bool(findings) for _, findings in results)} of {len(cases)}")
        for case, findings in results:
            if bool(findings) != name.endswith("LEAKS"):
                print("   ", case.request, [finding.text for finding in findings])
