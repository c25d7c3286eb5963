// Offers to adopt a Moss database found on this machine, until the person answers.

import { useMutation } from "@tanstack/react-query";
import { DatabaseZap } from "lucide-react";
import { useAction, useCommand } from "../../api";
import { Button, Callout, count } from "../../components";
import { adoptMoss } from "./actions";
import "./capsules.css";

export function MossOffer({ className }: { className?: string }) {
  const offer = useCommand("capsule_moss_offer", {}, ["settings"]).data;
  const adopt = useMutation({ mutationFn: adoptMoss });
  const decline = useAction("capsule_decline_moss");
  if (!offer) return null;
  return (
    <div className={className}>
      <Callout
        tone="accent"
        icon={DatabaseZap}
        title={`Moss has ${count(offer.count, "capsule")} on this machine`}
      >
        Adopting copies everything here, settings too. Moss's own files stay as they are.
        <div className="row capsule-offer-actions">
          <Button busy={adopt.isPending} onClick={() => adopt.mutate()}>
            Adopt
          </Button>
          <Button variant="ghost" onClick={() => decline.mutate({})}>
            No thanks
          </Button>
        </div>
      </Callout>
    </div>
  );
}
