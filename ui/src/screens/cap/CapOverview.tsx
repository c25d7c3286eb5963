// What a cap's page says beyond its purpose: whether agents always get it, and how to set it up.

import { Zap } from "lucide-react";
import { type Detail, useAction, useCommand } from "../../api";
import { Card, CardRow, Facts, Markdown, Section, Switch } from "../../components";
import { SetupActions } from "./SetupActions";

export function CapOverview({ capability: { path, tools } }: { capability: Detail }) {
  const cap = useCommand("cap_detail", { name: path }, ["library", "store"]).data;
  const setAutoActive = useAction("set_auto_active");
  if (!cap) return null;

  const tags = cap.tags.map((tag, index) => (
    <span key={index} className="chip">
      {tag}
    </span>
  ));
  return (
    <>
      {tools.length > 0 && (
        <Card>
          <CardRow
            icon={Zap}
            title="Auto-active"
            hint={
              cap.auto_active
                ? "Its tools are in every agent's tool list."
                : "Agents find it by searching, and activate it when they need it."
            }
          >
            <Switch
              label="Auto-active"
              checked={cap.auto_active}
              onChange={(auto_active) => setAutoActive.mutate({ name: path, auto_active })}
            />
          </CardRow>
        </Card>
      )}
      {cap.actions
        .filter(({ name }) => name !== "setup" || cap.needs_setup)
        .map(({ name, html }) => (
          <Section
            key={name}
            title={name.charAt(0).toUpperCase() + name.slice(1)}
            action={name === "setup" && <SetupActions path={path} />}
          >
            <Markdown html={html} />
          </Section>
        ))}
      <Facts
        facts={{
          Version: `${cap.version}${cap.tested ? ", marked as tested" : ""}`,
          Tags: tags.length > 0 && <div className="row wrap">{tags}</div>,
          Project: cap.project && <code>{cap.project}</code>,
        }}
      />
    </>
  );
}
