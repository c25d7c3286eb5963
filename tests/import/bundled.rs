//! The examples and official capabilities that ship in the binary.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use serde_json::{Value, json};

use crate::drops::*;
use crate::support::{Scratch, assert_holds, text};

#[test]
fn the_three_starters_import_at_once_and_others_by_name() {
    let scratch = Scratch::new();
    assert_eq!(Report(scratch.ok(&["examples"])).names(), ["coin-flip", "color-mixer", "dice-roller"]);
    assert_holds(&scratch.fails(&["examples"]), "already");
    assert_holds(&scratch.fails(&["examples", "typo"]), "weather");
    scratch.ok(&["examples", "weather"]);
    let bundled = Path::new(env!("CARGO_MANIFEST_DIR")).join("bundled/examples");
    assert_eq!(snapshot(&scratch.deck.join("cerebellum")), snapshot(&bundled));
}

#[test]
fn nothing_bundled_has_a_warning() {
    let scratch = Scratch::new();
    for name in Report(scratch.ok(&["examples"])).names() {
        assert_eq!(scratch.listed(name).unwrap()["origin"], "unknown");
    }
    scratch.ok(&["examples", "weather"]);
    for entry in scratch.ok(&["list", "--kind", "skill"]).as_array().unwrap() {
        let shown = scratch.ok(&["show", text(&entry["path"])]);
        assert!(shown["problem"].is_null() && shown["warnings"] == json!([]), "{shown:#}");
    }
}

#[track_caller]
fn run(scratch: &Scratch, tool: &str, args: Value) -> String {
    text(&scratch.ok(&["run", tool, &args.to_string()])["output"]).to_owned()
}

#[track_caller]
fn fail(scratch: &Scratch, tool: &str, args: Value) -> String {
    scratch.fails(&["run", tool, &args.to_string()])
}

fn in_project(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["enable", name]);
    scratch.ok(&["allow", name, "--write", "project"]);
    scratch
}

#[test]
fn the_starters_run() {
    let scratch = Scratch::new();
    scratch.ok(&["examples"]);
    assert!(["heads", "tails"].contains(&run(&scratch, "coin_flip", json!({})).as_str()));

    let rolled = run(&scratch, "dice_roll", json!({"count": 100, "sides": 2, "modifier": -3}));
    let (rolls, total) = rolled.strip_prefix("Rolled 100d2-3: ").unwrap().split_once(" (total ").unwrap();
    let count = |side| rolls.split(", ").filter(|roll| *roll == side).count();
    assert_eq!(
        (count("1") + count("2"), total),
        (100, format!("{})", count("1") + 2 * count("2") - 3).as_str())
    );

    for color in ["#008080", "RGB(0, 128, 128)", "hsl(180 100% 25%)"] {
        let converted = run(&scratch, "color_convert", json!({"color": color}));
        assert_eq!(converted, "#008080 = rgb(0, 128, 128) = hsl(180, 100%, 25%)");
    }
    assert_holds(
        &run(&scratch, "color_mix", json!({"first": "#f00", "second": "00f", "amount": 0.2})),
        "#cc0033",
    );
    assert_holds(&fail(&scratch, "color_convert", json!({"color": "rgb(300, 0, 0)"})), "is not a color");
}

/// Answers like Open-Meteo, but only to the requests that it should get.
fn weather_service() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let place = |region, latitude| json!({"name": "Portland", "admin1": region, "latitude": latitude, "longitude": -70});
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
            let asks = |part| head.first().is_some_and(|request| request.contains(part));
            let body = if asks("/v1/search?name=Portland&") {
                json!({"results": [place("Oregon", 45), place("Maine", 43)]})
            } else if asks("/v1/forecast?latitude=43&longitude=-70&") && asks("temperature_unit=fahrenheit") {
                json!({
                    "current": {"weather_code": 73, "temperature_2m": 28.4, "relative_humidity_2m": 90, "wind_speed_10m": 7},
                    "daily": {"temperature_2m_min": [20], "temperature_2m_max": [31]},
                })
            } else {
                json!({})
            };
            let _ = write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}");
        }
    });
    address
}

#[test]
fn weather_reports_from_a_stand_in_once_its_host_is_allowed() {
    let (scratch, address) = (Scratch::new(), weather_service());
    scratch.ok(&["examples", "weather"]);
    for key in ["OPEN_METEO_URL", "OPEN_METEO_GEOCODING_URL"] {
        assert_eq!(
            scratch
                .call_with_input(&["secret", "set", "weather", key], format!("http://{address}\n").as_bytes())
                .0,
            0
        );
    }
    let args = json!({"location": "Portland, maine", "units": "fahrenheit"});
    assert_holds(&fail(&scratch, "weather_get", args.clone()), &format!("--host {address}"));
    scratch.ok(&["allow", "weather", "--host", &address]);
    let expected = "Portland, Maine: snow, 28.4°F, humidity 90%, wind 7 mph. Today 20 to 31°F.";
    assert_eq!(run(&scratch, "weather_get", args), expected);
    assert_holds(
        &fail(&scratch, "weather_get", json!({"location": "Portland, Peru"})),
        "Portland, Oregon; Portland, Maine",
    );
    assert_holds(&fail(&scratch, "weather_get", json!({"location": "Portland&x=1"})), "No place matches");
}

#[test]
fn the_shell_runs_in_the_project_and_reports_status_and_long_output() {
    let scratch = in_project("capdeck-shell");
    scratch.write("project/sub/a.txt", "hello");
    assert_eq!(run(&scratch, "shell_exec", json!({"command": "cat a.txt", "cwd": "sub"})), "hello");
    let (_, failed) = scratch.call(&["run", "shell_exec", r#"{"command": "echo oops >&2; exit 3"}"#]);
    assert_eq!((&failed["output"], &failed["exit_code"]), (&json!("oops\n"), &json!(3)));
    let long = run(&scratch, "shell_exec", json!({"command": "seq 200000"}));
    assert!(long.len() < 70_000 && long.starts_with("1\n2\n") && long.ends_with("\n200000\n"));
}

#[test]
fn files_are_written_and_read_in_parts() {
    let scratch = in_project("capdeck-files");
    run(&scratch, "file_write", json!({"path": "new/a.txt", "content": "één\r\ntwo\n"}));
    run(&scratch, "file_write", json!({"path": "new/a.txt", "content": "see .env", "mode": "append"}));
    assert_eq!(std::fs::read_to_string(scratch.project.join("new/a.txt")).unwrap(), "één\r\ntwo\nsee .env");
    assert_eq!(
        run(&scratch, "file_read", json!({"path": "new/a.txt", "startLine": 2, "endLine": 2})),
        "two\n"
    );
    scratch.write("project/long.txt", "1234567\n".repeat(20_000));
    assert_holds(&run(&scratch, "file_read", json!({"path": "long.txt"})), "startLine 8193");
    scratch.write("project/image.bin", [0xff, 0xd8]);
    assert_holds(&fail(&scratch, "file_read", json!({"path": "image.bin"})), "not UTF-8");
}
