import createClient from 'openapi-fetch'

import { BASE_PATH } from '@/basePath'

import { ApiError } from './error'
import type { paths } from './schema'

export const api = createClient<paths>({ baseUrl: BASE_PATH, headers: { 'X-Requested-With': 'citewell' } })

export { ApiError }

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status
}

export async function unwrap<Data>(request: Promise<{ data?: Data; error?: unknown; response: Response }>) {
  const { data, error, response } = await request
  const problem = error as Pick<ApiError, 'detail' | 'errors'> | undefined
  if (!response.ok) throw new ApiError(response.status, problem?.detail, response, problem?.errors)
  return data as NonNullable<Data>
}
