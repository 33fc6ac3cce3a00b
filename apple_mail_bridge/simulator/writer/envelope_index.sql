-- The part of Mail's Envelope Index that a reader uses, under the names of macOS 26.
-- Mail keeps the counts in `mailboxes` with triggers; here the writer recounts.
PRAGMA journal_mode = WAL;

CREATE TABLE properties (ROWID INTEGER PRIMARY KEY, key UNIQUE, value);

CREATE TABLE mailboxes (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE,
  total_count INTEGER NOT NULL DEFAULT 0, unread_count INTEGER NOT NULL DEFAULT 0,
  deleted_count INTEGER NOT NULL DEFAULT 0, unseen_count INTEGER NOT NULL DEFAULT 0,
  unread_count_adjusted_for_duplicates INTEGER NOT NULL DEFAULT 0, source INTEGER);

CREATE TABLE messages (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, message_id INTEGER NOT NULL DEFAULT 0,
  global_message_id INTEGER NOT NULL, remote_id INTEGER, document_id TEXT, sender INTEGER,
  subject_prefix TEXT, subject INTEGER NOT NULL, summary INTEGER, date_sent INTEGER,
  date_received INTEGER, mailbox INTEGER NOT NULL, remote_mailbox INTEGER,
  flags INTEGER NOT NULL DEFAULT 0, read INTEGER NOT NULL DEFAULT 0,
  flagged INTEGER NOT NULL DEFAULT 0, deleted INTEGER NOT NULL DEFAULT 0,
  size INTEGER NOT NULL DEFAULT 0, conversation_id INTEGER NOT NULL DEFAULT 0,
  date_last_viewed INTEGER, list_id_hash INTEGER, unsubscribe_type INTEGER, display_date INTEGER,
  flag_color INTEGER, automated_conversation INTEGER DEFAULT 0);
CREATE INDEX messages_message_id_mailbox_index ON messages (message_id, mailbox);
CREATE INDEX messages_mailbox_date_received_index ON messages (mailbox, date_received);
CREATE INDEX messages_date_received_index ON messages (date_received);
CREATE INDEX messages_conversation_id_index ON messages (conversation_id);
CREATE INDEX messages_sender_index ON messages (sender);
-- Kept because it tempts the query planner, as it does on a Mac.
CREATE INDEX messages_deleted_index ON messages (deleted);

CREATE TABLE message_global_data (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, message_id INTEGER UNIQUE, model_category INTEGER,
  message_id_header TEXT);
CREATE TABLE subjects (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT COLLATE RTRIM NOT NULL UNIQUE);
CREATE TABLE summaries (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT COLLATE RTRIM NOT NULL UNIQUE);
CREATE TABLE addresses (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, address TEXT COLLATE NOCASE NOT NULL,
  comment TEXT NOT NULL, UNIQUE (address, comment));

CREATE TABLE recipients (
  ROWID INTEGER PRIMARY KEY, message INTEGER NOT NULL, address INTEGER NOT NULL, type INTEGER,
  position INTEGER, UNIQUE (message, type, position));
CREATE INDEX recipients_address_index ON recipients (address);

CREATE TABLE attachments (
  ROWID INTEGER PRIMARY KEY AUTOINCREMENT, message INTEGER NOT NULL, attachment_id TEXT, name TEXT,
  UNIQUE (message, attachment_id));

CREATE TABLE labels (
  message_id INTEGER, mailbox_id INTEGER, PRIMARY KEY (message_id, mailbox_id)) WITHOUT ROWID;
CREATE INDEX labels_mailbox_id_index ON labels (mailbox_id);

CREATE TABLE message_references (
  ROWID INTEGER PRIMARY KEY, message INTEGER NOT NULL, reference INTEGER NOT NULL DEFAULT 0,
  is_originator INTEGER NOT NULL DEFAULT 0);
CREATE INDEX message_references_message_reference_index ON message_references (message, reference);
CREATE INDEX message_references_reference_message_index ON message_references (reference, message);

CREATE TABLE conversations (
  conversation_id INTEGER PRIMARY KEY AUTOINCREMENT, flags INTEGER NOT NULL DEFAULT 0);
CREATE TABLE conversation_id_message_id (
  conversation_id INTEGER NOT NULL, message_id INTEGER NOT NULL DEFAULT 0,
  date_sent INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (conversation_id, message_id)) WITHOUT ROWID;
CREATE INDEX conversation_id_message_id_message_id_conversation_id_index
  ON conversation_id_message_id (message_id, conversation_id);
