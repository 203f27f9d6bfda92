-- An index of format 1, as the first release wrote it. Never change this file.
PRAGMA application_id = 1131179635;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE mails (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, data BLOB NOT NULL);
CREATE TABLE notices (
    id INTEGER PRIMARY KEY, mail INTEGER NOT NULL, part INTEGER NOT NULL,
    topic INTEGER NOT NULL, message_id TEXT, at INTEGER NOT NULL, slack INTEGER NOT NULL,
    detail TEXT NOT NULL, digest INTEGER NOT NULL, quality INTEGER NOT NULL,
    type TEXT NOT NULL, repo TEXT, repo_url TEXT, ref TEXT, number INTEGER,
    record TEXT NOT NULL);
CREATE INDEX notices_by_topic ON notices (topic);
CREATE INDEX notices_by_mail ON notices (mail);
CREATE INDEX notices_by_number ON notices (number) WHERE number IS NOT NULL;
CREATE INDEX notices_by_repo ON notices (repo, at);
CREATE INDEX notices_with_url ON notices (repo, at) WHERE repo_url IS NOT NULL;
CREATE TABLE mentions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, notice INTEGER NOT NULL, commit_id TEXT NOT NULL,
    verb TEXT NOT NULL, at INTEGER NOT NULL, repo TEXT, ref TEXT, pusher TEXT,
    pull_request INTEGER, worded INTEGER NOT NULL, author TEXT, subject TEXT,
    paths TEXT);
CREATE INDEX mentions_by_commit ON mentions (commit_id, verb);
CREATE INDEX mentions_by_time ON mentions (at);
CREATE INDEX mentions_by_repo ON mentions (repo);
CREATE INDEX mentions_by_notice ON mentions (notice);
CREATE INDEX mentions_by_number ON mentions (pull_request) WHERE pull_request IS NOT NULL;
CREATE VIRTUAL TABLE words USING fts5 (text, content='', detail=none, tokenize=ascii);
CREATE TABLE bookmarks (
    path TEXT PRIMARY KEY, offset INTEGER NOT NULL, size INTEGER NOT NULL,
    modified TEXT NOT NULL, fingerprint TEXT NOT NULL, messages INTEGER NOT NULL,
    skipped INTEGER NOT NULL, mail INTEGER);
CREATE TABLE months (
    server TEXT, list TEXT, month TEXT, messages INTEGER NOT NULL,
    PRIMARY KEY (server, list, month));
INSERT INTO meta VALUES ('reader', '1-facaa298');
INSERT INTO mails VALUES (1, 'list.mbox, message 1', X'78016D91618BA3301086BFCFAF18B82F5DAC9A586BAB2C8785B6B0C7B907BBFB7D899A6A0E356222D7C2FDF81BF5387AEC0E4188993CBC79E63CE816B3C3D3F7D38B7B3C9CB21FCFF8568FF84D74881C194BE6853CDE3138536F828D32369557D1F68DF4F450C1EB98FF94854DF059FE327014562698E96E8D2CC24CDC306041882C4E1827183A8C0A32698CA8A4FB744CF091DFE3BE02BCD5CA202DCA2046AB5B2296285BA11ABC4C716D2DF1F07AC672148D5B6B331D57CAE2207B6D94D5C3CD0368D520B01F4D4D87020BDDB6D46135E683E88A1A89D681EAEEEE606D6D6F12DF2754AEAFDEDD13FD99EC37AAAA6DAD47233DEA01F80BDD6C23C1E320DFC57C93B3B0D886DB5D58F27D11ECCB3092D126DE86C15EE47018E9F64072A668A7C5203E4E41FF17B0F4FD13394B8C6683D338169F8B4640AAB3BACE4A72295A5C7DD93D80EBBA80662896C4FE74E0F537FC4D1375803E17D5482C6AD155B25CD35E75460E56E9CEAC9C0780525D2EE8BA9352E17FC4E41FFF91C9525E912FE579C152C8198BC270CAF319091CC7C1CF68698A2E45E5EB00D31428EE602C38346751DEDEA7D7AC28E51F0E2CD685');
INSERT INTO mails VALUES (2, 'list.mbox, message 2', X'78014D8FCD4EC3301084EF7E8AB9431327FD418910A2A2AD54448A44FB024E6C62A3C48E6C87B66FCF0624D4D5DE66F6DB999D773DAAF5FE6DFB31DBACB7D5FB01273DE255582003E7E5EF222B1E38DB91B74467427C5617D10F9D4A9C6FD971ACBF54134B1CD439B08D88AA44E5EC3DF80A95B822E7F902BC28F99260B8E334AC52218856CDF69B128FCB5BDC1363276D0268298318A3EB8928A17A613A7C4E71A356581F7790A3E866DA85496E4D8457830B263A7F4D18B3CE790C63D0240A345AD856213AD45ED846836896197B73031DE310CA342554ED2EC94DC5F4979C76A6D551BB31A8843C8C419AD0082F315FAE4456E4C0CBDF9B8C611A2125A458D4453EFF9772C60E0E569DE9F3B709C6D980B3F26A3253D2FA4AEDA8FA38486A4D357E00BC908517');
INSERT INTO mails VALUES (3, 'list.mbox, message 3', X'78014D90DD6AC2401085EFE7290E78D9C6AC5214975214D4623116D43EC01AA7D92D4936CDCEF6E7EDBBB65E74383037733ECE9975EF1B148BCD76B5CF968B55F1BCC3D1463C9916184129FD2B8C665345EB74AB51BB2073FE324D57F3D0F7151DE2E98D4BD1D8F167A0A511D6287C7B0B354161BE3156E33BA899569304C38D4A430587602ACE364B8DFBC97FDC0351EB7D8FD2370DB7C267F8165DAC6BF4FC1E390806534D2FFBAD8615E982CEF3CA898DA76172E4D75C79ED2A2BD6C7C0F9C59B4F072E84C857683622220073939DBCA08F2D4A479465A0A3750149A9BF89E29BD4E68CE62F2D5E2FCF12CB5874A64CEBD1090EDC7FB89287443F29E967F7');
INSERT INTO mails VALUES (4, 'list.mbox, message 4', X'78014D8CC10A82401445F7EF2BEEBE8CA744E21091A092D118543F30C6C38AD10947A9FE3E69D5E12C0FA7E85D0B9D9687FC146469AE8F152EB7117BD3012198D54F8449CC544CAD82BDFB612B6FD33EAD2C5CDFD079AC1F721D142A7979CACC200ADA7573F00ADA7C1071B404278AE36986194F9016EF4D23419929ACE3FFDD866827D63AA22F7CDF2C25');
INSERT INTO mails VALUES (5, 'page.txt', X'7801B58E3B0EC23010447B9F6224EAC4121491D251D14003E100262CB645FCC1BB461C9F4470038434D2546FE6C5940AC6140245A12B5244AED384428F4A2C5875BD3A1FF73D9C48E65E6BEBC5D54B3B139A5E26E489F4E4AD13972A935E58DDAD3C73A5EF68B3564A01189C897756AA69A006E719734C84A9928259AE03311B4BB89514208EB0CD669C6BE705272A4F3F52ABE2DF75371FDD0315EBA3FDD5F70D381177F2');
INSERT INTO notices VALUES (1, 1, 0, -7753345760499218812, '<1@example.org>', 1714986060, 60, '356a192', -1654769742730023675, 15, 'push', 'lighthouse', 'https://gitbox.example.org/repos/lighthouse.git', 'refs/heads/main', NULL, '{"type":"push","emitter":"gitbox","message_id":"<1@example.org>","date":"2024-05-06T09:01:00+00:00","repo":"lighthouse","repo_url":"https://gitbox.example.org/repos/lighthouse.git","subject":"News","source":"list.mbox, message 1","pusher":"mira","ref":"refs/heads/main","commits":[{"id":"356a192b7913b04c54574d18c28d46e6395428ab","subject":"Fix the beam (#7)","message":"Fix the beam (#7)","author":{"name":"Mira Example","email":"mira@example.org"},"author_date":"2024-05-06T09:00:00+00:00","pull_request":7,"files":[{"path":"src/light/beam.py","status":"modified","added":1,"deleted":0,"binary":false,"old_mode":"100644","new_mode":"100644","old_blob":"1111111","new_blob":"2222222","diff":"intact"}],"diff":"intact"}]}');
INSERT INTO notices VALUES (2, 2, 0, -9197119549622778678, '<5@example.org>', 1714986300, 60, '356a192da4b923', -855157869200907964, 12, 'push', 'lighthouse', 'https://gitbox.example.org/repos/lighthouse.git', 'refs/heads/main', NULL, '{"type":"push","emitter":"gitbox","message_id":"<5@example.org>","date":"2024-05-06T09:05:00+00:00","repo":"lighthouse","repo_url":"https://gitbox.example.org/repos/lighthouse.git","subject":"News","source":"list.mbox, message 2","pusher":"noor","ref":"refs/heads/main","old":"356a192","new":"da4b923","forced":true,"action":"updated","revisions":[{"verb":"discard","id":"356a192","subject":"Change 1"},{"verb":"add","id":"da4b923","subject":"Change 2"}]}');
INSERT INTO notices VALUES (3, 3, 0, -2968120952581597776, '<6@example.org>', 1714986360, 60, 'atabotrunci', 1868080737931735096, 12, 'event', 'lighthouse', 'https://github.com/example/lighthouse', NULL, 7, '{"type":"event","emitter":"gitbox-relay","message_id":"<6@example.org>","date":"2024-05-06T09:06:00+00:00","repo":"lighthouse","repo_url":"https://github.com/example/lighthouse","subject":"News","source":"list.mbox, message 3","actor":"noor","target":"pull_request","number":7,"url":"https://github.com/example/lighthouse/pull/7#issuecomment-1","body":"@a-bot run ci","bot_commands":[{"bot":"a-bot","command":"run ci","arguments":[]}]}');
INSERT INTO notices VALUES (4, 4, 0, -257999560098138579, '<7@example.org>', 1714986420, 60, 'Hello', 3248296860063665406, 12, 'other', NULL, NULL, NULL, NULL, '{"type":"other","message_id":"<7@example.org>","date":"2024-05-06T09:07:00+00:00","subject":"News","source":"list.mbox, message 4","reason":"discussion, or a mailer that commitlens does not know"}');
INSERT INTO notices VALUES (5, 5, 0, -497132267814961811, NULL, 0, 129600, 'Thanks', -2720291892168779969, 4, 'event', 'lighthouse', 'https://github.com/example/lighthouse', NULL, 7, '{"type":"event","emitter":"gitbox-relay","repo":"lighthouse","repo_url":"https://github.com/example/lighthouse","source":"page.txt","pasted":true,"actor":"noor","target":"pull_request","number":7,"url":"https://github.com/example/lighthouse/pull/7#issuecomment-2","body":"Thanks"}');
INSERT INTO notices VALUES (6, 5, 1, -3245499345683138892, NULL, 0, 129600, 'Merging', -1846002305608394686, 4, 'event', 'lighthouse', 'https://github.com/example/lighthouse', NULL, 7, '{"type":"event","emitter":"gitbox-relay","repo":"lighthouse","repo_url":"https://github.com/example/lighthouse","source":"page.txt","pasted":true,"actor":"noor","target":"pull_request","number":7,"url":"https://github.com/example/lighthouse/pull/7#issuecomment-3","body":"Merging"}');
INSERT INTO mentions VALUES (1, 1, '356a192b7913b04c54574d18c28d46e6395428ab', 'described', 1714986060, 'lighthouse', 'refs/heads/main', 'mira', 7, 1, 'mira example <mira@example.org>', 'Fix the beam (#7)', 'src/light/beam.py');
INSERT INTO mentions VALUES (2, 2, '356a192', 'discard', 1714986300, 'lighthouse', 'refs/heads/main', 'noor', NULL, 0, NULL, 'Change 1', NULL);
INSERT INTO mentions VALUES (3, 2, 'da4b923', 'add', 1714986300, 'lighthouse', 'refs/heads/main', 'noor', NULL, 0, NULL, 'Change 2', NULL);
INSERT INTO bookmarks VALUES ('/mail/list.mbox', 1445, 1600, '0', '4bad3c99852a2f91ab8a455495607ae5fd18a5d6f112677ceccf7ad2b3fe08ea', 3, 0, 4);
INSERT INTO months VALUES ('https://lists.example.org', 'commits@example.org', '2024-05', 4);
INSERT INTO words (rowid, text) VALUES (1, 'Fix the beam (#7)');
