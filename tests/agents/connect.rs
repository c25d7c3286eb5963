use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::read;
use crate::support::{Scratch, assert_holds, text};

const BINARY: &str = env!("CARGO_BIN_EXE_capdeck");
const DESKTOP: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/Claude/claude_desktop_config.json"
} else {
    ".config/Claude/claude_desktop_config.json"
};
const JSON_FILES: [(&str, &str, &str); 8] = [
    ("claude-code", ".claude.json", "mcpServers"),
    ("gemini-cli", ".gemini/settings.json", "mcpServers"),
    ("opencode", ".config/opencode/opencode.json", "mcp"),
    ("opencode", ".config/opencode/opencode.jsonc", "mcp"),
    ("github-copilot", ".copilot/mcp-config.json", "mcpServers"),
    ("cursor", ".cursor/mcp.json", "mcpServers"),
    ("windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers"),
    ("claude-desktop", DESKTOP, "mcpServers"),
];
const JSONC: &str = "// Mine.\n{\n\t\"zeta\": 1.50, /* größe */\n\t\"KEY\": {\n\t\t// The other one.\n\t\t\"other\": { \"command\": \"x\", \"env\": {\"TOKEN\": \"hunter2\"} } // Last.\n\t},\n\t\"alpha\": [1,2]\n}\n";
const TOML: &str = "# Mine.\nmodel   = 'big'  # Aligned.\n\n[mcp_servers.other]\n# The other one.\ncommand = \"x\"\n\n[tui]\nnote = \"\"\"\ntwo\nlines\"\"\"\n# The end.\n";

fn as_saved(text: &str) -> [String; 4] {
    [text.into(), text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().into()]
}

#[track_caller]
fn round_trip(scratch: &Scratch, agent: &str, file: &str, original: &str) {
    let path = scratch.write(scratch.home.join(file), original);
    let change = scratch.ok(&["agent", "connect", agent]);
    assert_holds(&read(&path), BINARY);
    assert_eq!(read(text(&change["backups"][0])), original);
    for comment in ["Mine.", "The other one.", "Last.", "Aligned.", "The end."] {
        assert_eq!(read(&path).contains(comment), original.contains(comment), "{comment} in {}", read(&path));
    }
    scratch.ok(&["agent", "disconnect", agent]);
    assert_eq!(read(&path), original, "{agent}");
    fs::remove_file(path).unwrap();
}

#[test]
fn connecting_then_disconnecting_leaves_every_format_byte_for_byte() {
    let scratch = Scratch::new();
    for (agent, file, key) in JSON_FILES {
        round_trip(&scratch, agent, file, &JSONC.replace("KEY", key));
    }
    let odd = ["", "{}", "// Mine.\n", "{\"a\":1,\"mcpServers\":{\"b\":{}}}", "{ \"mcpServers\": { }, }"];
    for original in as_saved(&JSONC.replace("KEY", "mcpServers")).iter().map(String::as_str).chain(odd) {
        round_trip(&scratch, "cursor", ".cursor/mcp.json", original);
    }
    let odd = [
        "",
        "# Mine.",
        "mcp_servers = { a = { command = 'x' } }\n",
        "mcp_servers.a.command = 'x'\n",
        "[mcp_servers]\n",
    ];
    for original in as_saved(TOML).iter().map(String::as_str).chain(odd) {
        round_trip(&scratch, "codex", ".codex/config.toml", original);
    }
}

#[test]
fn edits_made_while_connected_survive_disconnecting() {
    let scratch = Scratch::new();
    let json = JSONC.replace("KEY", "mcpServers");
    let cases = [("cursor", ".cursor/mcp.json", json.as_str()), ("codex", ".codex/config.toml", TOML)];
    for (agent, file, original) in cases {
        for original in as_saved(original).iter().take(3) {
            let path = scratch.write(scratch.home.join(file), original);
            scratch.ok(&["agent", "connect", agent]);
            fs::write(&path, read(&path).replace("Mine.", "Still mine.")).unwrap();
            scratch.ok(&["agent", "disconnect", agent]);
            assert_eq!(read(&path), original.replace("Mine.", "Still mine."));
        }
    }
}

#[test]
fn a_file_that_capdeck_made_goes_again_with_the_guide() {
    let scratch = Scratch::new();
    for (agent, file, skills) in
        [("codex", ".codex/config.toml", ".codex"), ("claude-code", ".claude.json", ".claude")]
    {
        let guide = scratch.home.join(skills).join("skills/capdeck");
        scratch.ok(&["agent", "connect", agent]);
        assert_holds(&read(guide.join("SKILL.md")), "capability_search");
        assert_eq!(scratch.agent(agent)["connected"], true);
        assert_eq!(scratch.ok(&["agent", "connect", agent])["files"], json!([]));
        scratch.ok(&["agent", "disconnect", agent]);
        assert!(!scratch.home.join(file).exists() && !guide.is_symlink());
        assert_eq!(scratch.agent(agent)["connected"], false);
    }
}

#[test]
fn the_preview_writes_nothing_and_the_result_shows_no_neighbours() {
    let scratch = Scratch::new();
    let original = JSONC.replace("KEY", "mcpServers");
    let path = scratch.write("home/.cursor/mcp.json", &original);
    assert_holds(&scratch.ok(&["agent", "connect", "cursor", "--dry-run"])["diff"].to_string(), BINARY);
    assert_eq!(read(&path), original);
    assert!(!scratch.home.join(".cursor/skills").exists());
    assert!(!scratch.ok(&["agent", "connect", "cursor"]).to_string().contains("hunter2"));
}

#[test]
fn a_linked_file_stays_a_link_with_its_mode() {
    let scratch = Scratch::new();
    let real = scratch.write("dotfiles/claude.json", "{}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, scratch.home.join(".claude.json")).unwrap();
    scratch.ok(&["agent", "connect", "claude-code"]);
    assert!(scratch.home.join(".claude.json").is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    let entry = &serde_json::from_str::<Value>(&read(real)).unwrap()["mcpServers"]["capdeck"];
    assert_eq!(*entry, json!({"command": BINARY, "args": ["mcp"], "type": "stdio"}));
}

#[test]
fn a_file_that_cannot_take_the_entry_is_left_alone() {
    let scratch = Scratch::new();
    let cases: [(&str, &str, &[u8], &str); 7] = [
        ("cursor", ".cursor/mcp.json", b"{\n\"a\": 1\n\"b\": 2}", "line 2"),
        ("cursor", ".cursor/mcp.json", b"[]", "JSON object"),
        ("cursor", ".cursor/mcp.json", b"{\"mcpServers\": 3}", "not a table"),
        ("cursor", ".cursor/mcp.json", b"{\"mcpServers\": {}, \"mcpServers\": {}}", "twice"),
        ("cursor", ".cursor/mcp.json", b"{\"a\": \"caf\xe9\"}", "UTF-8"),
        (
            "cursor",
            ".cursor/mcp.json",
            b"{\"mcpServers\": {\"capdeck\": {\"command\": \"other\"}}}",
            "Another server",
        ),
        ("codex", ".codex/config.toml", b"a = 1\nb = ", "line 2"),
    ];
    for (agent, file, original, cause) in cases {
        let path = scratch.write(scratch.home.join(file), original);
        assert_holds(&scratch.fails(&["agent", "connect", agent]), cause);
        scratch.call(&["agent", "disconnect", agent]);
        assert_eq!(fs::read(path).unwrap(), original);
    }
    assert_holds(text(&scratch.agent("codex")["problem"]), "config.toml");
}

#[test]
fn connecting_again_repairs_the_path_and_keeps_the_persons_additions() {
    let scratch = Scratch::new();
    let entry = json!({"command": "/gone/capdeck", "args": ["mcp", "--tools", "caps"], "env": {"A": "b"}});
    let path = scratch.write("home/.cursor/mcp.json", json!({"mcpServers": {"capdeck": entry}}).to_string());
    assert_holds(text(&scratch.agent("cursor")["problem"]), "/gone/capdeck");
    assert_holds(&scratch.fails(&["agent", "test", "cursor"]), "Cannot start /gone/capdeck");
    scratch.ok(&["agent", "connect", "cursor"]);
    assert_eq!(
        read(path),
        json!({"mcpServers": {"capdeck": entry}}).to_string().replace("/gone/capdeck", BINARY)
    );
    let tools = scratch.ok(&["agent", "test", "cursor"])["tools"].to_string();
    assert!(tools.contains("capability_search") && !tools.contains("skill_list"), "{tools}");
}

#[test]
fn another_home_and_the_agents_own_variables_are_followed() {
    let mut scratch = Scratch::new();
    scratch.deck = scratch.root.join("it's \"my\" $deck");
    let claude = scratch.root.join("claude");
    let run = |args: &[&str]| {
        assert!(scratch.command(args).env("CLAUDE_CONFIG_DIR", &claude).output().unwrap().status.success())
    };
    run(&["agent", "connect", "claude-code", "--hooks"]);
    run(&["agent", "test", "claude-code"]);
    let config: Value = serde_json::from_str(&read(claude.join(".claude.json"))).unwrap();
    assert_eq!(config["mcpServers"]["capdeck"]["env"]["CAPDECK_HOME"], scratch.deck.to_str().unwrap());
    assert!(claude.join("skills/capdeck/SKILL.md").exists() && !scratch.home.join(".capdeck").exists());

    let settings: Value = serde_json::from_str(&read(claude.join("settings.json"))).unwrap();
    let hook = text(&settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]);
    let probe = hook.replace(&format!("'{BINARY}' hook"), "printenv CAPDECK_HOME");
    let printed = std::process::Command::new("sh").args(["-c", &probe]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(printed).unwrap().trim_end(), scratch.deck.to_str().unwrap());
}

#[test]
fn hooks_go_in_beside_the_persons_own_and_out_again() {
    let scratch = Scratch::new();
    let original = "{\n  // Mine.\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [{ \"type\": \"command\", \"command\": \"my hook\" }] }\n    ]\n  }\n}\n";
    let path = scratch.write("home/.claude/settings.json", original);
    for _ in 0..2 {
        scratch.ok(&["agent", "connect", "claude-code", "--hooks"]);
    }
    assert_eq!(read(&path).matches("' hook").count(), 5);
    assert_eq!(scratch.agent("claude-code")["hooks"], true);
    fs::write(&path, read(&path).replace("Mine.", "Still mine.")).unwrap();
    scratch.ok(&["agent", "disconnect", "claude-code", "--hooks"]);
    assert_eq!(read(&path), original.replace("Mine.", "Still mine."));
    assert_eq!(scratch.agent("claude-code")["connected"], true);
    assert_holds(&scratch.fails(&["agent", "connect", "codex", "--hooks"]), "Claude Code only");
}

#[test]
fn the_table_covers_many_agents_and_takes_custom_ones() {
    let scratch = Scratch::new();
    let agents = scratch.ok(&["agent", "list"]);
    let with_folder = agents
        .as_array()
        .unwrap()
        .iter()
        .filter(|agent| agent["folders"][0].as_str().is_some_and(|it| it.starts_with("~/")));
    assert!(with_folder.count() >= 45);
    assert_eq!(scratch.agent("roo")["detected"], false);
    fs::create_dir(scratch.home.join(".roo")).unwrap();
    assert_eq!(scratch.agent("roo")["detected"], true);

    scratch.skill("notes");
    assert_holds(&scratch.fails(&["agent", "add", "Mine", "--skills", "relative"]), "full path");
    scratch.ok(&["agent", "add", "My Bot", "--skills", "~/bot/skills", "--mcp-file", "~/bot/mcp.json"]);
    scratch.ok(&["agent", "connect", "my-bot"]);
    scratch.ok(&["agent", "link", "my-bot", "notes"]);
    assert!(
        scratch.home.join("bot/skills/notes/SKILL.md").exists() && scratch.home.join("bot/mcp.json").exists()
    );
    scratch.ok(&["agent", "remove", "my-bot"]);
    assert!(
        !scratch.home.join("bot/skills/notes").is_symlink() && !scratch.home.join("bot/mcp.json").exists()
    );
    assert_holds(&scratch.fails(&["agent", "link", "my-bot", "notes"]), "No agent is named");
}
