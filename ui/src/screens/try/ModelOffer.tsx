// With no model set: what still works, and the short way to a local one.

import { Cpu } from "lucide-react";
import { useAction } from "../../api";
import { Button, Card, CardRow } from "../../components";
import { go } from "../../frame/navigation";

export function ModelOffer() {
  const look = useAction("find_local_models");
  const save = useAction("set_model");
  return (
    <div className="try-offer">
      <Card>
        <CardRow
          icon={Cpu}
          title="No model is set"
          hint="You can still see what a message triggers, and run commands."
        >
          <div className="row">
            <Button variant="ghost" onClick={() => go("settings")}>
              Set one up
            </Button>
            <Button busy={look.isPending} onClick={() => look.mutate({})}>
              {look.data ? "Look again" : "Find a local model"}
            </Button>
          </div>
        </CardRow>
        {look.data?.flatMap(({ name: server, url, models }) =>
          models?.length ? (
            models.map((name) => (
              <CardRow key={url + name} title={name} hint={`${server} at ${url}`}>
                <Button
                  variant="primary"
                  aria-label={`Use ${name}`}
                  onClick={() => save.mutate({ url, name })}
                >
                  Use
                </Button>
              </CardRow>
            ))
          ) : (
            <CardRow
              key={url}
              title={
                <span className="soft plain">
                  {models ? `${server} has no model yet` : `${server} is not running`}
                </span>
              }
              hint={url}
            />
          ),
        )}
      </Card>
    </div>
  );
}
