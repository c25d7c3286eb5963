use serde_json::json;

use crate::support::mcp::Client;
use crate::support::plugins::plugin_code;
use crate::support::{Scratch, eventually, skill_text};

fn hears_of_a_change(client: &mut Client) {
    client.wait_for(|message| message["method"] == "notifications/tools/list_changed");
}

fn place(scratch: &Scratch, name: &str) {
    let folder = scratch.deck.join("cerebellum").join(name);
    scratch.write(folder.join("plugin/index.mjs"), plugin_code("return 'ok';"));
    scratch.write(folder.join("SKILL.md"), skill_text(name, &format!("tools: [{{name: {name}}}]\n")));
}

#[test]
fn every_server_hears_of_hand_edits_also_after_the_watcher_leaves() {
    let scratch = Scratch::new();
    let mut first = scratch.mcp();
    first.tools();
    let mut second = scratch.mcp();
    second.tools();

    place(&scratch, "early");
    for client in [&mut first, &mut second] {
        hears_of_a_change(client);
        assert!(client.tool_names().contains(&"early".into()));
    }
    first.close();
    place(&scratch, "late");
    hears_of_a_change(&mut second);
    assert_eq!(second.call("late", json!({})).unwrap(), "ok");

    scratch.ok(&["disable", "late"]);
    hears_of_a_change(&mut second);
    assert!(!second.tool_names().contains(&"late".into()));
    assert!(second.call("late", json!({})).unwrap_err().contains("disabled"));
}

#[test]
fn a_server_survives_losing_its_cache_and_its_library_folder() {
    let scratch = Scratch::new();
    place(&scratch, "before");
    let mut client = scratch.mcp();
    assert_eq!(client.call("before", json!({})).unwrap(), "ok");
    std::fs::rename(scratch.deck.join("cache"), scratch.root.join("old-cache")).unwrap();
    assert_eq!(client.call("before", json!({})).unwrap(), "ok");

    std::fs::rename(scratch.deck.join("cerebellum"), scratch.root.join("old-library")).unwrap();
    place(&scratch, "after");
    eventually("the new folder is served", || {
        let names = client.tool_names();
        names.contains(&"after".into()) && !names.contains(&"before".into())
    });
}
