//! `parse`, run as a user runs it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A Tuesday.
const NOW: &str = "2026-09-29T17:00:00Z";

fn fixture(name: &str) -> PathBuf {
    Path::new(ROOT).join("fixtures/pages").join(name)
}

fn parse(kind: &str, file: &Path, now: &str, zone: &str) -> Output {
    let data = tempfile::tempdir().unwrap();
    Command::new(env!("CARGO_BIN_EXE_airbnb-gateway"))
        .env("AIRBNB_GATEWAY_DATA_DIR", data.path())
        .args(["parse", kind, "--now", now, "--timezone", zone])
        .arg(file)
        .output()
        .unwrap()
}

#[track_caller]
fn assert_prints(output: Output, expected: &Value) {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(&cut_to(&printed, expected), expected);
}

/// `printed` without the fields that `expected` leaves out.
fn cut_to(printed: &Value, expected: &Value) -> Value {
    match (printed, expected) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().map(|(key, value)| (key, cut_to(&printed[key], value))).collect()
        }
        (Value::Array(items), Value::Array(_)) => {
            items.iter().enumerate().map(|(index, item)| cut_to(item, &expected[index])).collect()
        }
        _ => printed.clone(),
    }
}

#[test]
fn both_generations_of_the_inbox_read_alike() {
    let expected = json!({ "has_more": null, "threads": [
        { "thread_id": "11", "guest": "Ada", "unread": true, "last": "inbound", "at": "2026-09-29T14:45:00Z" },
        { "thread_id": "12", "unread": false, "last": "outbound", "snippet": "The cot is ready" },
        { "thread_id": "13", "unread": false, "last": "system", "at": null },
        { "thread_id": "14", "unread": false, "last": null },
    ]});
    for page in ["inbox-april.html", "inbox-september.html"] {
        assert_prints(parse("inbox", &fixture(page), NOW, "Europe/Paris"), &expected);
    }
}

#[test]
fn a_thread_gives_each_message_its_side_time_and_exact_text() {
    let expected = json!({ "guest": "Ada", "has_older": false, "messages": [
        { "id": "101", "kind": "card", "direction": "system", "at": "2026-02-22T22:47:00Z" },
        { "id": "102", "direction": "inbound", "sender": "Ada", "text": "Hello 👋\n\nIs there a sample cot?" },
        { "id": "103", "direction": "inbound", "at": "2026-09-28T19:34:00Z" },
        { "id": "104", "direction": "inbound", "kind": "media", "text": null },
        { "id": "105", "direction": "outbound", "sender": "Sol", "text": "The cot is ready" },
        { "id": "106", "direction": "system", "kind": "card" },
        { "id": "107", "direction": "outbound", "sender": "Kit", "text": "See you at the café\nKit" },
    ]});
    assert_prints(parse("thread", &fixture("thread-april.html"), NOW, "UTC"), &expected);
}

#[test]
fn a_thread_needs_no_ids_menus_or_chronological_markup() {
    let expected = json!({ "has_older": true, "messages": [
        { "id": null, "direction": "inbound", "sender": "Ada", "at": "2026-04-30T17:45:00Z" },
        { "id": null, "direction": "inbound", "text": "Second sample line" },
        { "id": null, "direction": "outbound", "sender": "Kit", "at": "2026-09-01T00:00:00Z" },
    ]});
    assert_prints(parse("thread", &fixture("thread-september.html"), NOW, "UTC"), &expected);
}

#[test]
fn the_responses_give_ids_roles_and_exact_times() {
    let inbox = json!({ "viewer": "2", "has_more": true, "threads": [
        { "thread_id": "11", "guest": "Ada", "unread": true, "last": "inbound", "at": "2026-09-29T13:57:20Z" },
        { "thread_id": "12", "unread": false, "last": "outbound", "snippet": null },
        { "thread_id": "13", "last": "system", "listing_id": "1000000000000000007" },
    ]});
    assert_prints(parse("inbox-response", &fixture("inbox-response.json"), NOW, "UTC"), &inbox);

    let thread = json!({ "thread_id": "11", "guest": "Ada", "reservation_id": "HMSAMPLE01", "messages": [
        { "id": "101", "kind": "card", "direction": "system" },
        { "id": "102", "kind": "media", "direction": "inbound", "sender": "Ben" },
        { "id": "103", "kind": "text", "direction": "outbound", "sender_id": "3" },
        { "id": "104", "kind": "text", "direction": "inbound", "text": "¿Hay cuna?\nGracias" },
        { "id": "105", "kind": "unsent", "text": null },
        { "id": "106", "kind": "card", "direction": "system" },
    ]});
    assert_prints(parse("thread-response", &fixture("thread-response.json"), NOW, "UTC"), &thread);
}

fn parse_text(kind: &str, bytes: impl AsRef<[u8]>) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    parse(kind, file.path(), NOW, "UTC")
}

fn bookings() -> Value {
    json!({ "bookings": [
        { "reservation_id": "HMSAMPLE02", "guest": "Zoë Müller", "status": "completed", "check_in": "2026-09-03",
          "check_out": "2026-09-05", "booked_on": "2026-07-01", "adults": 1, "payout": 240 },
        { "reservation_id": "HMSAMPLE01", "guest": "Ada Sample", "status": "confirmed", "check_in": "2026-10-29",
          "check_out": "2026-11-02", "booked_on": "2026-08-14", "adults": 2, "payout": 1250.5 },
    ]})
}

#[test]
fn the_table_its_response_and_its_export_read_alike() {
    for (kind, file) in [
        ("reservations", "reservations.html"),
        ("reservations-response", "reservations-response.json"),
        ("reservations-csv", "reservations.csv"),
    ] {
        assert_prints(parse(kind, &fixture(file), NOW, "UTC"), &bookings());
    }
}

#[test]
fn an_export_reads_the_same_after_a_spreadsheet() {
    let export = fs::read_to_string(fixture("reservations.csv")).unwrap();
    let utf_16 = format!("\u{feff}{}", export.replace("\",\"", "\"\t\""));
    assert_prints(
        parse_text("reservations-csv", Vec::from_iter(utf_16.encode_utf16().flat_map(u16::to_le_bytes))),
        &bookings(),
    );
    for saved in [
        format!("My stays;;\n\n{};;\n", export.replace("\",\"", ";").replace('"', "")),
        export.replace("2026-08-14", "14/08/2026").replace("2026-07-01", "01/07/2026"),
        export.replace("2026-08-14", "8/14/26").replace("2026-07-01", "7/1/26"),
        export.replace("2026-08-14", "46,248").replace("2026-07-01", "46204,75"),
        export.replace("10/29/2026", "46324").replace("11/2/2026", "46328"),
        export.lines().fold(String::new(), |all, row| all + "\"" + &row.replace('"', "\"\"") + "\";\r\n"),
        export.lines().fold(String::new(), |all, row| all + "\"" + &row.replace('"', "\"\"") + "\",\n"),
        export.replace("\"2\"", "\"２\"").replace("\"1\"", "\"1E+00\"").replace("\"4\"", "\"4,00\""),
    ] {
        assert_prints(parse_text("reservations-csv", saved), &bookings());
    }
}

#[test]
fn an_export_with_two_readings_asks_for_the_locale_unless_its_header_settles_it() {
    let stay = "HMSAMPLE01,Confirmed,3/4/2027,5/6/2027";
    let english =
        parse_text("reservations-csv", format!("Confirmation code,Status,Start date,End date\n{stay}"));
    let error = String::from_utf8_lossy(&english.stderr);
    assert!(!english.status.success() && error.contains("row 2") && error.contains("--locale"), "{error}");
    assert_prints(
        parse_text(
            "reservations-csv",
            format!("Code de confirmation,Statut,Date de début,Date de fin\n{stay}"),
        ),
        &json!({ "bookings": [{ "check_in": "2027-04-03", "check_out": "2027-06-05" }] }),
    );
}

#[test]
fn a_status_is_read_in_each_language_and_a_change_request_leaves_a_stay_confirmed() {
    let statuses = [
        ("confirmed", "Solicitud de cambio de viaje enviada|El huésped solicitó un cambio en el viaje"),
        ("confirmed", "Solicitud de cambio rechazada|Trip change request sent|Request to change dates"),
        ("confirmed", "En attente de modification|Änderungsanfrage gesendet|変更リクエスト送信済み"),
        ("current", "Estadía en curso|Se va hoy|Se va mañana|Currently hosting"),
        ("completed", "Evaluá al huésped: vence pronto|Evalúa al viajero|Huésped anterior"),
        ("requested", "Viaje solicitado|Pago pendiente|Solicitud de reserva|Trip requested|Payment pending"),
        ("requested", "Paiement en attente|Zahlung ausstehend"),
        ("canceled", "Cancelación por parte del viajero|Cancelada por vos|Annulation par le voyageur"),
    ];
    let (mut export, mut expected) = ("Confirmation code,Status,Start date,End date".to_owned(), Vec::new());
    for (status, words) in
        statuses.iter().flat_map(|(status, all)| all.split('|').map(move |one| (status, one)))
    {
        export = format!("{export}\nHMSAMPLE{:02},{words},2027-03-01,2027-03-02", expected.len());
        expected.push(json!({ "status_text": words, "status": status }));
    }
    assert_prints(parse_text("reservations-csv", export), &json!({ "bookings": expected, "notes": [] }));
}

#[test]
fn what_an_export_leaves_open_is_named() {
    let export =
        |row| format!("Confirmation code,Status,Start date,End date,Booked\nHMSAMPLE01,Confirmed,{row}");
    let read = parse_text("reservations-csv", export("2027-03-01,2027-03-02,#####"));
    assert!(String::from_utf8_lossy(&read.stdout).contains("`booked_on` is null in 1"));
    let earnings = "2027-03-02,Rezerwacja,HMSAMPLE01,2027-03-01";
    for (text, expected) in [
        (export("46324,46328,"), "serial number"),
        (format!("Data,Typ,Kod,Początek\n{earnings}"), "earnings export"),
        (format!("{}Kwota\n{earnings}", "Pole,".repeat(12)), "earnings export"),
    ] {
        let output = parse_text("reservations-csv", text);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(expected), "{error}");
    }
}

#[test]
fn both_calendars_and_the_feed_agree() {
    let nights = json!({ "nights": [
        { "date": "2026-10-27", "state": "open", "price": 120, "currency": "EUR" },
        { "date": "2026-10-28", "state": "blocked" },
        { "date": "2026-10-29", "state": "booked", "reservation_id": "HMSAMPLE01" },
    ]});
    for file in ["calendar-response.json", "calendar-response-listing.json"] {
        assert_prints(parse("calendar-response", &fixture(file), NOW, "UTC"), &nights);
    }
    let spans = json!({ "spans": [
        { "from": "2026-10-28", "to": "2026-10-29", "state": "blocked" },
        { "from": "2026-10-29", "to": "2026-11-02", "state": "booked", "reservation_id": "HMSAMPLE01" },
    ]});
    let feed = fs::read_to_string(fixture("calendar.ics")).unwrap();
    assert_prints(parse_text("ical", feed.replace('\n', "  \n")), &spans);
    assert_prints(parse_text("ical", feed), &spans);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (kind, file) in [
        ("inbox", "inbox-april.html"),
        ("thread", "thread-september.html"),
        ("reservations", "reservations.html"),
        ("inbox-response", "inbox-response.json"),
        ("reservations-csv", "reservations.csv"),
        ("ical", "calendar.ics"),
    ] {
        let text = fs::read_to_string(fixture(file)).unwrap();
        let expected = serde_json::from_slice(&parse_text(kind, &text).stdout).unwrap();
        let mut forms = vec![format!("\u{feff}{}", text.replace('\n', "\r\n"))];
        if file.ends_with(".html") {
            let head =
                "<!DOCTYPE html><html><head><title>Airbnb</title><script>let a = '<tr>'</script></head>";
            forms.push(format!("{head}<body><nav>Today</nav><main>{text}</main></body></html>"));
            forms.push(text.replace("><", ">\n    <"));
            forms.push(text.replace("<table><tbody>", "").replace("</tbody></table>", ""));
        }
        for form in forms {
            assert_prints(parse_text(kind, form), &expected);
        }
    }
}

#[test]
fn a_file_of_the_wrong_kind_is_an_error_that_says_what_it_looks_like() {
    for (kind, file, expected) in [
        ("inbox", "sign-in.html", "looks like the sign-in page"),
        ("inbox", "thread-april.html", "looks like a thread"),
        ("thread", "inbox-april.html", "looks like the inbox"),
        ("thread", "thread-response.json", "looks like a JSON response"),
        ("thread-response", "inbox-response.json", "looks like an inbox response"),
        ("inbox-response", "inbox-april.html", "looks like an HTML page"),
        ("reservations-csv", "calendar.ics", "looks like an iCal feed"),
        ("ical", "reservations.csv", "looks like a reservations export"),
    ] {
        let output = parse(kind, &fixture(file), NOW, "UTC");
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty() && error.contains(expected), "{error}");
    }
}

#[test]
fn a_file_past_a_limit_is_refused_by_that_limit_and_a_large_one_below_it_is_read() {
    let feed = |inside: String| format!("BEGIN:VCALENDAR\n{inside}END:VCALENDAR\n");
    let mut refusals = vec![
        (parse_text("ical", feed("BEGIN:A\n".repeat(8) + &"END:A\n".repeat(8))), "more than 8 deep"),
        (parse_text("reservations-csv", "a".repeat((16 << 20) + 1)), "limit of 16 MiB"),
        (parse("thread", Path::new("/dev/zero"), NOW, "UTC"), "limit of 16 MiB"),
        (parse_text("thread-response", "[".repeat(127) + &"]".repeat(127)), "no response of the site"),
    ];
    for kind in ["inbox", "thread", "reservations", "listings"] {
        refusals.push((parse_text(kind, "<div>".repeat(100_000)), "more than 512 deep"));
    }
    for kind in ["inbox-response", "thread-response", "calendar-response", "reservations-response"] {
        refusals.push((parse_text(kind, "[".repeat(128) + &"]".repeat(128)), "more than 127 deep"));
    }
    for (output, limit) in refusals {
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(limit), "{limit}: {error}");
    }

    let event = "BEGIN:VEVENT\nDTSTART;VALUE=DATE:20261028\nSUMMARY:Airbnb (Not available)\nEND:VEVENT\n";
    let read: Value = serde_json::from_slice(&parse_text("ical", feed(event.repeat(10_000))).stdout).unwrap();
    assert_eq!(read["spans"].as_array().unwrap().len(), 10_000);
}

/// Real captures are not ours to publish, so they are read only where someone has them.
#[test]
#[ignore = "needs the captures, in the folder that AIRBNB_GATEWAY_CAPTURES names"]
fn real_captures_read_as_expected() {
    let folder =
        PathBuf::from(env::var_os("AIRBNB_GATEWAY_CAPTURES").expect("AIRBNB_GATEWAY_CAPTURES is set"));
    for (kind, file) in [
        ("inbox", "inbox.html"),
        ("thread", "thread.html"),
        ("inbox-response", "inbox-response.json"),
        ("thread-response", "thread-response-cards.json"),
        ("thread-response", "thread-response-media.json"),
        ("reservations-csv", "reservations-ja.csv"),
        ("ical", "calendar.ics"),
    ] {
        let expected = fs::read(folder.join(format!("{file}.expected.json"))).unwrap();
        let output = parse(kind, &folder.join(file), "2026-04-28T17:00:00Z", "UTC");
        assert_prints(output, &serde_json::from_slice(&expected).unwrap());
    }
}
