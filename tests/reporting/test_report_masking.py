import pytest

from sparktopic.reporting.masking import READ, mask, shown


@pytest.mark.parametrize(
    "address",
    [
        "ann.lee+news@mail.example.co.uk",
        "o'brien@example.ie",
        "josé@correo.es",
        "root@localhost",
        "me@10.0.0.1",
        "ann [at] example.org",
        "ann%40example.org",
    ],
)
def test_mail_addresses_are_masked(address):
    assert mask(f"Write to <{address}>.") == "Write to <[email]>."


@pytest.mark.parametrize(
    "number",
    [
        "+44 (0)20 7946 0958",
        "+14155550132",
        "+1.415.555.0132",
        "0044 20 7946 0958",
        "(415) 555-0132",
        "(415)555-0132",
        "1-800-555-0199",
        "415.555.0132",
        "415 555 0132",
        "415‑555‑0132",
        "555-0132",
        "020 7946 0958",
        "07700900123",
        "01.23.45.67.89",
        "030/12345678",
        "912 34 56 78",
        "(11) 91234-5678",
        "138-1234-5678",
    ],
)
def test_phone_numbers_are_masked(number):
    assert mask(f"Try {number}, or {number}.") == "Try [phone], or [phone]."


def test_plain_digits_are_masked_after_a_word_that_announces_them():
    assert mask("Call me on 4155550132. Tel: 612 345 678") == "Call me on [phone]. Tel: [phone]"


@pytest.mark.parametrize(
    "figure",
    [
        "2024-03-05 10:15:00",
        "05/03/2024 1030",
        "05.03.2024",
        "call 2024-03-05",
        "1986-1987",
        "1,234,567,890",
        "1 858 683",
        "$4155550132",
        "3.14159265",
        "0.123456789",
        "+12.5 +13.25 14.75",
        "500-1000",
        "192.168.100.200",
        "order 4155550132",
        "AP881218-0003",
        "ISBN 978-0-306-40615-7",
        "550e8400-e29b-0123-4567-446655440000",
        "10 @ 3.50, 5@3.50 and @ann",
    ],
)
def test_figures_and_dates_stay(figure):
    assert mask(f"It was {figure} then.") == f"It was {figure} then."


def test_no_cut_leaves_a_part_of_an_address_or_number():
    contacts = "annabel.lee@example.org,(415)\n555-0132,"
    for padding in range(len(contacts)):
        for length in (30, READ):
            cut = shown("x" * padding + "," + contacts * 60, length)
            assert "ann" not in cut and "41" not in cut
            assert cut.endswith("…") and len(cut) <= length + 1
