import { CircleAlert, Clock, Frame, LogOut } from "lucide-preact";
import { Empty, Loading } from "../ui/states.tsx";
import { EmbeddedBoard } from "./board.tsx";
import { isFramed } from "./parent.ts";
import { type SignIn, signIn, startSignIn } from "./token.ts";

function WhyNoBoard({ status }: { status: SignIn }) {
  const retry = (
    <button type="button" onClick={startSignIn}>
      Try again
    </button>
  );
  if (!isFramed)
    return (
      <Empty icon={Frame} title="This board belongs inside another page">
        <p>Open the page that embeds it, which signs you in.</p>
      </Empty>
    );
  if (status.state === "unanswered")
    return (
      <Empty icon={Clock} title="The board is waiting to be signed in">
        <p role="status">The page around it has not sent a token. Try reloading that page.</p>
        {retry}
      </Empty>
    );
  if (status.state === "failed")
    return (
      <Empty icon={CircleAlert} title="The board could not sign you in">
        <p role="alert">{status.message}</p>
        {retry}
      </Empty>
    );
  if (status.state === "signed_out") return <Empty icon={LogOut} title="You are signed out" />;
  return <Loading />;
}

/** Shows the board while there is a token, and otherwise says why there is none. */
export function Gate() {
  const status = signIn.value;
  if (status.state === "ready") return <EmbeddedBoard session={status.session} />;
  return (
    <div class="embedded">
      <main>
        <WhyNoBoard status={status} />
      </main>
    </div>
  );
}
