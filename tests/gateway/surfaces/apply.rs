//! `apply`, from a spreadsheet's file to the site's record.

use serde_json::{Value, json};

use crate::harness::*;

#[tokio::test]
async fn a_sheet_is_refused_by_row_previewed_drafted_and_run() {
    let world = World::new();
    let start = world.site.state().await;
    let cottage = text(&start["listings"][0]["name"]).to_uppercase();
    let apply = |rows: &[String], token: &str, flags: &[&str]| {
        let file = world.dir().join("sheet.csv");
        let header = "\u{feff}Winter;;\r\n\r\nPrice;Listing;First Night;Last Night;State;\u{1b}[2JNote\r\n";
        std::fs::write(&file, header.to_owned() + &rows.join("\r\n")).unwrap();
        let output = binary(world.dir())
            .envs([("AIRBNB_GATEWAY_URL", world.url.as_str()), ("AIRBNB_GATEWAY_TOKEN", token)])
            .arg("apply")
            .arg(file)
            .args(flags)
            .output()
            .unwrap();
        let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!out.contains('\u{1b}') && !error.contains('\u{1b}'), "{out}{error}");
        (output.status.code().unwrap(), out, error)
    };
    let approved = ["--approval", "APPROVED"];
    let good = [
        format!("245,00;{cottage};{};{};;", day(120).format("%-d %B %Y"), day(121)),
        format!(";{STUDIO};{0};{0};Blocked;painters", day(125)),
    ];

    let bad = [
        format!("200;1.28447E+18;{0};{0};;", day(130)),
        format!("200;{STUDIO};3/4/2099;{};;", day(130)),
        format!("200;{STUDIO};2020-01-01;2020-01-02;;"),
        format!("₩200;{STUDIO};{0};{0};;", day(131)),
    ];
    let (code, _, error) = apply(&[&good[..], &bad].concat(), &world.owner, &approved);
    let rows: Vec<_> = error.lines().filter(|line| line.starts_with("row ")).collect();
    assert_eq!((code, rows.len()), (1, 4), "{error}");
    for ((number, cause), row) in (6..).zip(["rounded", "--locale", "in the past", "not KRW"]).zip(rows) {
        assert!(row.starts_with(&format!("row {number}: ")) && row.contains(cause), "{error}");
    }

    let (code, out, error) = apply(&good, &world.owner, &["--dry-run", "--json", "--approval", "APPROVED"]);
    assert_eq!(code, 0, "{error}");
    let preview: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((&preview["dry_run"], items(&preview["after"]).len()), (&json!(true), 3));
    assert_eq!(apply(&good, &world.agent, &approved).0, 1);
    assert_eq!(world.get("/operations").await.is("ok")["operations"], json!([]));

    let (code, _, error) = apply(&good, &world.agent, &[]);
    assert!(code == 3 && error.contains("--approval APPROVED"), "{error}");
    assert!(world.site.writes().await.is_empty());

    let (code, out, error) = apply(&good, &world.owner, &approved);
    assert_eq!(code, 0, "{out}{error}");
    assert!(out.lines().skip(1).take(2).all(|line| line.ends_with("  confirmed")), "{out}");
    let own_price = &start["listings"][1]["nights"][day(125).to_string()]["price"];
    let expected = [
        format!("{COTTAGE} {} open 245", day(120)),
        format!("{COTTAGE} {} open 245", day(121)),
        format!("{STUDIO} {} blocked {own_price}", day(125)),
    ];
    assert_eq!(world.site.changed_nights(&start).await, expected);
    assert_eq!(each(&world.get("/operations").await.is("ok")["operations"], "state"), ["confirmed"]);

    let (file, writes) = (world.dir().join("calendar.csv"), world.site.writes().await.len());
    let sheet = binary(world.dir()).args(["calendar", "--csv", "--to", "today+90"]).output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&sheet).contains("Smart Pricing at"));
    std::fs::write(&file, sheet).unwrap();
    let unchanged = binary(world.dir()).arg("apply").arg(file).args(approved).output().unwrap();
    assert!(unchanged.status.success(), "{}", String::from_utf8_lossy(&unchanged.stderr));
    assert_eq!(world.site.writes().await.len(), writes);

    world.site.faults(json!({ "save_refused": true })).await;
    let (code, out, _) = apply(&[format!("250;{COTTAGE};{0};{0};;", day(140))], &world.owner, &approved);
    assert!(code == 4 && out.contains("failed"), "{out}");
    assert_eq!(world.site.changed_nights(&start).await, expected);
}
