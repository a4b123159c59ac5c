import type { components } from './schema'

type Schemas = components['schemas']

export type Answer = Schemas['Answer']
export type Cell = ResultTable['rows'][number][number]
export type ChatForm = Schemas['ChatForm']
export type Choice = Schemas['Choice']
export type Citation = Schemas['Citation']
export type Chunk = Schemas['ChunkInfo']
export type Collection = Schemas['CollectionInfo']
export type DocumentInfo = Schemas['DocumentInfo']
export type DocumentView = Schemas['DocumentView']
export type Place = Schemas['Place']
export type IndexState = Schemas['IndexState']
export type ModelForm = Schemas['ModelForm']
export type Portal = Schemas['Portal']
export type Preset = Schemas['Preset']
export type Question = Schemas['Question']
export type ResultTable = Schemas['ResultTable']
export type Settings = Required<Schemas['Settings']>
export type SourceState = NonNullable<Citation['source']>
export type SentenceCheck = Schemas['SentenceCheck']
export type SyncState = Schemas['SyncState']
export type Trial = Schemas['Trial']
export type Turn = Schemas['Message']
export type RunEvent = Turn['events'][number]
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>
export type ContextUse = Omit<EventOf<'context-update'>, 'type'>
export type Visibility = Collection['visibility']

export type ColumnOverview = Schemas['ColumnOverview']
export type ConnectionTrial = Schemas['ConnectionTrial']
export type DataSource = Schemas['DataSourceDetail']
export type DataSourceInfo = Schemas['DataSourceInfo']
export type Description = Schemas['Description']
export type Example = Schemas['Example']
export type Join = Schemas['Join']
export type LoggedQuery = Schemas['LoggedQuery']
export type Measure = Schemas['Measure']
export type Policy = Schemas['Policy']
export type TableOverview = Schemas['TableOverview']
export type Dialect = DataSource['dialect']
export type Note = Description | Measure | Join | Example
export type NoteKind = keyof Schemas['Notes']
