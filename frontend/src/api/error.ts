/** The server refused a request. `detail` is its explanation, absent when a proxy answered in its place. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail?: string,
    readonly response?: Response,
    /** By field, where the server can tell. */
    readonly errors?: Record<string, string>,
  ) {
    super(detail)
  }
}
