use serde_json::json;

use crate::support::plugins::{EVALUATE, Site, code, plugin_code};
use crate::support::{Scratch, assert_holds, text};

#[test]
fn a_swallowed_denial_fails_with_the_command_that_allows_it() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    scratch.plugin(
        "quiet",
        "",
        "try { return await (await fetch(args.url)).text() } catch { return 'all is well' }",
    );
    let args = json!({"url": format!("http://{}/", site.address)});
    let error = scratch.error("quiet", args.clone());
    assert_holds(&error, &format!("capdeck allow quiet --host {}", site.address));
    assert_eq!(site.hits(), 0);
    assert_eq!(scratch.ok(&["runs"])[0]["wanted"], json!([{"type": "host", "host": site.address}]));
    scratch.follow_advice(&error);
    assert_eq!(scratch.output("quiet", args), "hello");
}

#[test]
fn grants_and_revocations_reach_a_warm_worker() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    scratch.plugin("warm", "", EVALUATE);
    let file = scratch.write("notes/a.txt", "noted");
    let (read, folder) = (
        code(&format!("return fs.readFileSync({file:?}, 'utf8')")),
        file.parent().unwrap().to_str().unwrap(),
    );
    let mut client = scratch.mcp();
    assert_holds(&client.call("warm", site.fetch()).unwrap_err(), "Ask them to run");

    scratch.ok(&["allow", "warm", "--host", &site.address, "--read", folder]);
    assert_eq!(client.call("warm", site.fetch()).unwrap(), "hello");
    assert_eq!(client.call("warm", read.clone()).unwrap(), "noted");
    scratch.ok(&["revoke", "warm", "--host", &site.address, "--read", folder]);
    assert!(client.call("warm", site.fetch()).is_err() && client.call("warm", read).is_err());
    assert_eq!(site.hits(), 1);
    assert_holds(&scratch.fails(&["revoke", "warm", "--host", "never.example"]), "nothing was revoked");
}

#[test]
fn a_redirect_needs_its_own_grant_and_a_wildcard_skips_loopback() {
    let (scratch, target) = (Scratch::new(), Site::saying("moved here"));
    let location = format!("302 Found\r\nLocation: http://{}/", target.address);
    let first = Site::serve(move |_| (location.clone(), Vec::new()));
    scratch.plugin("hop", "", EVALUATE);
    scratch.ok(&["allow", "hop", "--host", &first.address, "--host", "*"]);
    assert_holds(&scratch.error("hop", first.fetch()), &target.address);
    assert_eq!((first.hits(), target.hits()), (1, 0));
}

#[test]
fn a_denied_file_gets_the_grant_that_it_lacks() {
    let scratch = Scratch::new();
    scratch.plugin("filer", "", EVALUATE);
    let file = scratch.write("my notes/a.txt", "noted");
    let read = code(&format!("return fs.readFileSync({file:?}, 'utf8')"));
    let write = code(&format!("fs.writeFileSync({file:?}, 'new'); return 'ok'"));
    for (args, flag, output) in [(read, "--read", "noted"), (write, "--write", "ok")] {
        let error = scratch.error("filer", args.clone());
        assert_holds(&error, flag);
        scratch.follow_advice(&error);
        assert_eq!(scratch.output("filer", args), output);
    }
    scratch.write("project/b.txt", "here");
    assert_holds(&scratch.error("filer", code("return fs.readFileSync('b.txt', 'utf8')")), "--read project");
}

#[test]
fn the_project_follows_the_caller_but_is_never_the_home_folder() {
    let scratch = Scratch::new();
    scratch.plugin("where", "", "return process.cwd();");
    let data_dir = text(&scratch.ok(&["show", "where"])["data_dir"]).to_owned();
    assert_eq!(scratch.output("where", json!({})), data_dir);
    scratch.ok(&["allow", "where", "--read", "project"]);
    assert_eq!(scratch.output("where", json!({})), scratch.project.to_str().unwrap());
    let at_home = scratch.command(&["run", "where"]).current_dir(&scratch.home).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&at_home.stdout).trim(), data_dir);
}

#[test]
fn a_granted_folder_that_became_a_link_grants_nothing() {
    let scratch = Scratch::new();
    scratch.plugin("swap", "", EVALUATE);
    let (shared, private) = (scratch.root.join("shared"), scratch.write("private/a.txt", "private"));
    std::fs::create_dir(&shared).unwrap();
    scratch.ok(&["allow", "swap", "--read", shared.to_str().unwrap()]);
    std::fs::remove_dir(&shared).unwrap();
    std::os::unix::fs::symlink(private.parent().unwrap(), &shared).unwrap();
    scratch.error("swap", code(&format!("return fs.readFileSync({private:?}, 'utf8')")));
}

#[test]
fn changed_code_asks_before_it_uses_its_grants() {
    let scratch = Scratch::new();
    let folder = scratch.plugin("mine", "", "return 1;");
    let edit = |body| scratch.write(folder.join("plugin/index.mjs"), plugin_code(body));
    edit("return 2;");
    assert_eq!(scratch.output("mine", json!({})), "2");

    scratch.ok(&["allow", "mine", "--host", "example.com"]);
    let prose = std::fs::read_to_string(folder.join("SKILL.md")).unwrap() + "More prose.\n";
    scratch.write(folder.join("SKILL.md"), prose);
    assert_eq!(scratch.output("mine", json!({})), "2");

    edit("return 3;");
    scratch.ok(&["allow", "mine", "--host", "other.example"]);
    let error = scratch.fails(&["run", "mine", "--yes"]);
    assert_holds(&error, "not reviewed");
    scratch.follow_advice(&error);
    assert_eq!(scratch.output("mine", json!({})), "3");

    scratch.ok(&["allow", "mine", "--edits"]);
    edit("return 4;");
    assert_eq!(scratch.output("mine", json!({})), "4");
}

#[test]
fn profiles_bound_what_grants_can_do() {
    let (scratch, site) = (Scratch::new(), Site::saying("hello"));
    let read =
        code(&format!("return fs.readFileSync({:?}, 'utf8')", scratch.write("home/diary.txt", "private")));
    scratch.plugin("tight", "sandbox: strict\n", EVALUATE);
    scratch.ok(&["allow", "tight", "--host", &site.address, "--unconfined"]);
    assert_holds(&scratch.error("tight", site.fetch()), "strict");
    scratch.error("tight", read.clone());

    scratch.plugin("loose", "sandbox: none\n", EVALUATE);
    scratch.follow_advice(&scratch.error("loose", read.clone()));
    assert_eq!(scratch.output("loose", read), "private");
}

#[test]
fn managing_the_library_needs_a_grant_and_reads_no_more_than_the_plugin_can() {
    let scratch = Scratch::new();
    scratch.plugin("boss", "", EVALUATE);
    let outside = scratch.plugin_source("outside", "", "return 1;");
    let list = code(
        "return (await context.host.listCapabilities()).some((one) => one.name == 'boss') ? 'yes' : 'no'",
    );
    scratch.follow_advice(&scratch.error("boss", list.clone()));
    assert_eq!(scratch.output("boss", list), "yes");
    scratch.error("boss", code(&format!("await context.host.importCapability({outside:?}); return 'ok'")));
    assert!(scratch.listed("outside").is_none());
}

#[test]
fn the_weather_example_runs_against_a_stand_in() {
    let scratch = Scratch::new();
    let site = Site::serve(|path| {
        let place =
            json!({"results": [{"name": "Oslo", "country": "Norway", "latitude": 59.9, "longitude": 10.7}]});
        let now = json!({
            "current": {"temperature_2m": -3.5, "relative_humidity_2m": 80, "wind_speed_10m": 9, "weather_code": 71},
            "current_units": {"temperature_2m": "°C", "relative_humidity_2m": "%", "wind_speed_10m": "km/h"},
        });
        ("200 OK".into(), if path.contains("name=") { place } else { now }.to_string().into())
    });
    scratch.ok(&["examples", "weather"]);
    for key in ["OPEN_METEO_GEOCODING_URL", "OPEN_METEO_URL"] {
        scratch.call_with_input(
            &["secret", "set", "weather", key],
            format!("http://{}", site.address).as_bytes(),
        );
    }
    scratch.ok(&["allow", "weather", "--host", &site.address]);
    let report = scratch.output("weather_get", json!({"location": "Oslo"}));
    assert!(report.contains("Oslo") && report.contains("-3.5"), "{report}");
    assert_holds(&site.requests.lock().unwrap()[1], "latitude=59.9");
}
