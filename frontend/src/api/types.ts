import type { components } from './schema'

type Schemas = components['schemas']

export type Answer = Schemas['Answer']
export type Citation = Schemas['Citation']
export type Chunk = Schemas['ChunkInfo']
export type Collection = Schemas['CollectionInfo']
export type DocumentInfo = Schemas['DocumentInfo']
export type DocumentView = Schemas['DocumentView']
export type Place = Schemas['Place']
export type IndexState = Schemas['IndexState']
export type ModelForm = Schemas['ModelForm']
export type Portal = Schemas['Portal']
export type Settings = Required<Schemas['Settings']>
export type SourceState = NonNullable<Citation['source']>
export type StageEvent = Schemas['StageEvent']
export type SyncState = Schemas['SyncState']
export type Turn = Schemas['Message']
export type RunEvent = Turn['events'][number]
export type Visibility = Collection['visibility']
