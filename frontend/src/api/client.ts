import createClient from 'openapi-fetch'

import { BASE_PATH } from '@/basePath'

import type { paths } from './schema'

export const api = createClient<paths>({ baseUrl: BASE_PATH, headers: { 'X-Requested-With': 'citewell' } })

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

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status
}

export async function unwrap<Data>(request: Promise<{ data?: Data; error?: unknown; response: Response }>) {
  const { data, error, response } = await request
  const problem = error as Pick<ApiError, 'detail' | 'errors'> | undefined
  if (!response.ok) throw new ApiError(response.status, problem?.detail, response, problem?.errors)
  return data as NonNullable<Data>
}
