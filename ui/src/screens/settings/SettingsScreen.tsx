// Settings, one line per section.

import { Palette, ShieldCheck, TriangleAlert } from "lucide-react";
import { useCommand } from "../../api";
import { Callout, Card, CardRow, Loaded, Page, Pane, Section, Segmented } from "../../components";
import { usePreferences } from "../../frame/preferences";
import { TrustedProjects } from "../cap/TrustedProjects";
import { SelfImprovement } from "../lua/SelfImprovement";
import { ModelSection } from "../model/ModelSection";
import { ReviewSection } from "../proposals/ReviewSection";
import { FoldersSection } from "../sources/Folders";
import { BackupSection } from "./BackupSection";

export function SettingsScreen() {
  return (
    <Pane title="Settings">
      <Page>
        <Appearance />
        <ReviewSection />
        <FoldersSection />
        <ModelSection />
        <TrustedProjects />
        <SelfImprovement />
        <BackupSection />
        <Sandbox />
      </Page>
    </Pane>
  );
}

const themes = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
] as const;

function Appearance() {
  const current = usePreferences((preferences) => preferences.theme);
  return (
    <Section title="Appearance">
      <Card>
        <CardRow icon={Palette} title="Theme">
          <Segmented
            label="Theme"
            value={current}
            options={themes}
            onChange={(theme) => usePreferences.setState({ theme })}
          />
        </CardRow>
      </Card>
    </Section>
  );
}

function Sandbox() {
  const enforcement = useCommand("enforcement", {}, []);
  return (
    <Section title="Sandbox" hint="What this system enforces when a capability's code runs.">
      <Loaded query={enforcement}>
        {({ confined, summary, layers, caveats }) => (
          <>
            <Callout tone={confined ? "good" : "bad"} title={summary} />
            <Card>
              {layers.map((layer) => (
                <CardRow key={layer} icon={ShieldCheck} title={<span className="plain">{layer}</span>} />
              ))}
              {caveats.map((caveat) => (
                <CardRow key={caveat} icon={TriangleAlert} title="Not enforced" hint={caveat} />
              ))}
            </Card>
          </>
        )}
      </Loaded>
    </Section>
  );
}
