import type { ComponentChildren, JSX } from "preact";
import { useErrorBoundary } from "preact/hooks";

/** When its children throw, it says so in their place, and the rest of the page goes on working. */
export function ErrorBoundary({ children }: { children: ComponentChildren }): JSX.Element {
  const [error, retry] = useErrorBoundary((thrown) => reportError(thrown));
  if (!error) return <>{children}</>;
  return (
    <div class="notice problem" role="alert">
      <p>This part of the page could not be shown, because of a fault in the dashboard.</p>
      <small>{String(error)}</small>
      <button type="button" class="link" onClick={retry}>
        Try again
      </button>
    </div>
  );
}
