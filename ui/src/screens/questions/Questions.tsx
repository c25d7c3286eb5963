// A waiting call's question, from this window or any other process. The call goes on once it is answered.

import { useEffect, useState } from "react";
import { callAttention, type Question, useAction, useCommand } from "../../api";
import { Button, CodeBlock, count, Dialog, DiffView } from "../../components";
import { callerName } from "../activity/callers";
import "./questions.css";

/** A question can appear under a click that was meant for something else. */
const GUARD_MS = 500;

export function Questions() {
  // An asker that is killed cannot withdraw its question.
  const [first, ...later] =
    useCommand("questions", {}, ["questions"], { poll: { everyMs: 1000, when: (open) => open.length > 0 } })
      .data ?? [];
  return first && <QuestionDialog key={first.id} question={first} waiting={later.length} />;
}

function QuestionDialog({ question, waiting }: { question: Question; waiting: number }) {
  const { id, title, detail, diff, choices, capability, caller } = question;
  const answer = useAction("answer");
  const isAnswered = answer.isPending || answer.isSuccess;
  const [isReady, setIsReady] = useState(false);
  useEffect(() => {
    void callAttention(title);
    const timer = setTimeout(() => setIsReady(true), GUARD_MS);
    return () => clearTimeout(timer);
  }, [title]);

  const [explanation, ...evidence] = detail.split("\n\n");
  const buttons = choices.map((choice, index) => (
    <Button
      key={choice.id}
      variant={index === 0 ? "primary" : "secondary"}
      disabled={!isReady || isAnswered}
      onClick={() => answer.mutate({ id, choice: choice.id })}
    >
      {choice.label}
    </Button>
  ));
  const isList = choices.length > 3 && diff.length === 0;
  const more = waiting > 0 ? ` ${count(waiting, "more question waits", "more questions wait")}.` : "";

  return (
    <Dialog
      size={diff.length > 0 ? "large" : "medium"}
      title={title}
      description={`${capability} was called by ${callerName(caller)} and waits for your answer.${more}`}
      footer={isList ? <div className="question-choices">{buttons}</div> : buttons.toReversed()}
      onClose={() => !isAnswered && answer.mutate({ id, choice: "no" })}
    >
      {detail || diff.length > 0 ? (
        <>
          {explanation && <p className="question-detail">{explanation}</p>}
          {evidence.length > 0 && <CodeBlock code={evidence.join("\n\n")} />}
          {diff.length > 0 && <DiffView files={diff} />}
        </>
      ) : undefined}
    </Dialog>
  );
}
