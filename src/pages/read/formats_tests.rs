//! Money and dates: every format that has been seen, and seeded round trips.

use chrono::{Datelike, Days, NaiveDate};

use super::{money, written_date};
use crate::selectors::Pack;

const ROUNDS: usize = 3000;

fn shown(text: &str) -> Option<String> {
    let (amount, currency) = money(text)?;
    Some(currency.map_or(amount.to_string(), |currency| format!("{amount} {currency}")))
}

#[test]
fn every_known_format_of_money_is_read() {
    for (text, expected) in [
        ("$1,121", "1121"),
        ("$1,250.50", "1250.50"),
        ("$1450 MXN", "1450 MXN"),
        ("R\u{a0}1,085.14", "1085.14 ZAR"),
        ("₫49,508,768", "49508768 VND"),
        ("£145", "145 GBP"),
        ("120,50 €", "120.50 EUR"),
        ("1\u{202f}160\u{a0}€", "1160 EUR"),
        ("2\u{a0}465,78\u{a0}€", "2465.78 EUR"),
        ("1.738,16 kr DKK", "1738.16 DKK"),
        ("950 kr.", "950"),
        ("€ 3 134,93", "3134.93 EUR"),
        ("$ 93,53", "93.53"),
        ("$ 0.00", "0"),
        ("R$ 2.598,37", "2598.37 BRL"),
        ("-R$ 578,63", "-578.63 BRL"),
        ("($12.00)", "-12"),
        ("￥18,100", "18100 JPY"),
        ("¥680 CNY", "680 CNY"),
        ("₩4.7만", "47000 KRW"),
        ("₹1,23,456.00", "123456 INR"),
        ("CHF 1’234.50", "1234.50 CHF"),
        ("\u{fea9}.\u{fe87}\u{a0}292.10", "292.10 AED"),
        ("1200Kč", "1200 CZK"),
        ("939,9", "939.90"),
        ("10\n160 €", "160 EUR"),
    ] {
        assert_eq!(shown(text).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn what_is_not_one_amount_is_no_amount() {
    for text in [
        "",
        "€",
        "20% off",
        "2 nights",
        "Oct 10",
        "$1,2,3",
        "1.234.56",
        "10 16 €",
        "$120\n$96",
        "10\n160",
        "$5 - $9",
        "1.2E+5",
        ".5",
    ] {
        assert_eq!(shown(text), None, "{text}");
    }
}

#[test]
fn any_amount_in_any_locales_style_reads_back_exactly() {
    let mut random = fastrand::Rng::with_seed(11);
    let marks = [
        (",", "."),
        (".", ","),
        (" ", ","),
        ("\u{a0}", ","),
        ("\u{202f}", ","),
        ("’", "."),
        ("", "."),
        ("", ","),
    ];
    let signs = [
        ("$#", None),
        ("# kr", None),
        ("#\u{a0}€", Some("EUR")),
        ("R$ #", Some("BRL")),
        ("$# MXN", Some("MXN")),
    ];
    for _ in 0..ROUNDS {
        let size = random.u32(1..12);
        let whole = random.u64(..10u64.pow(size));
        let cents = random.bool().then(|| random.u64(..100));
        let ((group, point), (form, code)) = (random.choice(marks).unwrap(), random.choice(signs).unwrap());
        let digits = whole.to_string();
        let groups: Vec<_> =
            digits.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
        let number =
            groups.join(group) + &cents.map(|cents| format!("{point}{cents:02}")).unwrap_or_default();
        let (minus, factor) = random.choice([("", 1.0), ("-", -1.0), ("−", -1.0)]).unwrap();
        let text = format!("{minus}{}", form.replace('#', &number));

        let (amount, currency) = money(&text).expect(&text);
        assert_eq!(amount.as_f64(), factor * (whole * 100 + cents.unwrap_or(0)) as f64 / 100.0, "{text}");
        assert_eq!(currency.map(|currency| currency.to_string()).as_deref(), code, "{text}");
    }
}

#[test]
fn every_known_format_of_a_date_is_read_and_the_rest_stays_open() {
    let (pack, near) = (Pack::built_in(), "2027-01-05".parse().ok());
    for (text, day_first, expected) in [
        ("Sep 1, 2026", None, Some("2026-09-01")),
        ("8/29/2026", None, Some("2026-08-29")),
        ("Friday 20 Nov", None, Some("2026-11-20")),
        ("1 Sept 2026", None, Some("2026-09-01")),
        ("mar. 1er déc. 2026", None, Some("2026-12-01")),
        ("28/12/2025", None, Some("2025-12-28")),
        ("28.7.2026", None, Some("2026-07-28")),
        ("5/7/2026", Some(true), Some("2026-07-05")),
        ("2026/5/29", Some(true), Some("2026-05-29")),
        ("2026年5月29日(金)", None, Some("2026-05-29")),
        ("5-Oct-26", None, Some("2026-10-05")),
        ("2026-05-29T00:00:00", None, Some("2026-05-29")),
        ("5/7/2026", None, None),
        ("8/29/2026", Some(true), None),
        ("Feb 30, 2026", None, None),
        ("mar 5 maggio 2026", None, None),
        ("May 2026", None, None),
        ("Sep 1 – Sep 4, 2026", None, None),
    ] {
        let read = written_date(&pack, text, day_first, near).map(|date| date.to_string());
        assert_eq!(read.as_deref(), expected, "{text}");
    }
}

#[test]
fn any_day_in_any_languages_style_reads_back_and_is_never_guessed() {
    let (pack, mut random) = (Pack::built_in(), fastrand::Rng::with_seed(12));
    let styles = [
        ("M D, Y", "January February March April May June July August September October November December"),
        ("D M Y", "Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec"),
        ("D\u{a0}M Y", "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."),
        ("D M Y", "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
        ("D. M Y", "Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez."),
        (
            "D de M de Y",
            "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        ),
        ("Y年MD日", "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月"),
    ];
    for _ in 0..ROUNDS {
        let date = NaiveDate::from_ymd_opt(2010, 1, 1).unwrap() + Days::new(random.u64(..20_000));
        let (year, month, day) = (date.year(), date.month(), date.day());
        let (form, names) = random.choice(styles).unwrap();
        let name = names.split(' ').nth(month as usize - 1).unwrap();
        let text = form.replace('D', &day.to_string()).replace('Y', &year.to_string()).replace('M', name);
        assert_eq!(written_date(&pack, &text, None, None), Some(date), "{text}");

        for (text, day_first) in
            [(format!("{day}.{month}.{year}"), true), (format!("{month:02}/{day:02}/{year}"), false)]
        {
            assert_eq!(written_date(&pack, &text, Some(day_first), None), Some(date), "{text}");
            assert_eq!(
                written_date(&pack, &text, None, None),
                (day > 12 || day == month).then_some(date),
                "{text}"
            );
        }
    }
}
