// What a new person sees: what Capdeck is for, and one click to try it.

import { Cable, FolderDown, ShieldCheck, Sparkles } from "lucide-react";
import { Button, Card, CardRow } from "../../components";
import { Logo } from "../../frame/Logo";
import { MossOffer } from "../capsules/MossOffer";
import { importExamples, openImport } from "../import/flow";
import { AdoptionOffer } from "../sources/AdoptionOffer";

export function FirstRun() {
  return (
    <div className="page first-run">
      <div>
        <Logo size={64} />
        <h2>One place for what your agents can do</h2>
        <p className="soft">
          Start with three small examples: a coin flip, a dice roller and a colour mixer. Or drop a skill of
          your own anywhere on this window.
        </p>
        <div className="row wrap">
          <ExamplesButton variant="primary" />
          <Button onClick={openImport}>Import your own…</Button>
        </div>
        <AdoptionOffer className="first-run-offer" />
        <MossOffer className="capsule-offer-first" />
        <Card>
          <CardRow
            icon={FolderDown}
            title="Checked before it is written"
            hint="A file, a folder or a zip. A bad one changes nothing, and says what to fix."
          />
          <CardRow
            icon={ShieldCheck}
            title="Confined when it runs"
            hint="Its code reaches only the folders and hosts that you allow."
          />
          <CardRow
            icon={Cable}
            title="Served to every agent"
            hint={
              <>
                Any MCP client can use the whole library through <code>capdeck mcp</code>.
              </>
            }
          />
        </Card>
      </div>
    </div>
  );
}

export function ExamplesButton({ variant }: { variant: "primary" | "ghost" }) {
  return (
    <Button variant={variant} icon={Sparkles} onClick={() => importExamples()}>
      Import the examples
    </Button>
  );
}
