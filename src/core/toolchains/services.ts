// A service for the user to fill in, where a project shows that it has one.

import type { Service } from '../model/policy.js';
import type { Project } from './project.js';
import { NOT_OURS } from './subfolders.js';

const COMPOSE_FILE = /(?:^|\/)(?:docker-)?compose(?:[.-][\w-]+)?\.ya?ml$/;
const MAY_NAME_A_DATABASE =
  /(?:^|\/)(?:\.env[\w.-]*|(?:\w*settings|settings\/\w+|conftest|config)\.py|schema\.prisma|database\.(?:yml|json)|knexfile\.\w+|alembic\.ini|application[\w-]*\.(?:properties|ya?ml))$|^\.github\/workflows\/|^(?:Makefile|package\.json|tox\.ini)$/;

const KINDS: { mark: RegExp; ready: string; reset: string }[] = [
  {
    mark: /postg(?:res|is)|pgvector/,
    ready: 'pg_isready -h localhost',
    reset: 'dropdb --if-exists --force <test database> && createdb <test database>',
  },
  {
    mark: /mysql|mariadb/,
    ready: 'mysqladmin ping',
    reset: "mysql -e 'drop database if exists <test database>; create database <test database>'",
  },
  { mark: /mongo/, ready: "mongosh --eval 'db.stats()'", reset: "mongosh <test database> --eval 'db.dropDatabase()'" },
  { mark: /redis|valkey/, ready: 'redis-cli ping', reset: 'redis-cli -n <test database> flushdb' },
];
const URL =
  /\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|redis)(?:\+\w+)?:\/\/|backends\.(?:postgresql|mysql)|provider *= *"(?:postgresql|mysql|mongodb)"|\bDATABASE_URL\b(?!.*(?:sqlite|file:))/g;

export interface SuggestedService {
  /** The file that shows it. */
  source: string;
  /** A part of a config. */
  text: string;
}

export function serviceToFillIn({ files, read }: Project): SuggestedService | undefined {
  const paths = [...files].filter((file) => !NOT_OURS.test(file.replace(/^\.github/, '')));
  const suggest = (source: string, service: Service): SuggestedService => ({
    source,
    text: `"services": { "db": ${JSON.stringify(service, null, 1).replace(/\n */g, ' ')} }`,
  });
  const commandsFor = (text: string): Service => {
    const { ready = '<exits with 0 once it answers>', reset = '<empties the test database>' } =
      KINDS.find(({ mark }) => mark.test(text)) ?? {};
    return { ready, reset };
  };
  const [compose] = paths.filter((file) => COMPOSE_FILE.test(file)).sort((a, b) => a.length - b.length);
  if (compose) {
    const blocks = read(compose)
      .replace(/(?:^|[ \t])#.*/gm, '')
      .split(/^(?= {1,4}[\w-]+:\s*$)(?! +(?:environment|ports|volumes|build|healthcheck|depends_on):)/m);
    const block =
      KINDS.flatMap(({ mark }) => blocks.filter((each) => mark.test(/\bimage:.*/.exec(each)?.[0] ?? '')))[0] ?? '';
    // A project of its own keeps the tests away from the containers and volumes that people develop with.
    const start = `docker compose -f ${compose} -p fable-tests`;
    const name = /[\w-]+/.exec(block)?.[0] ?? '<service>';
    return suggest(compose, {
      start: `${start} up -d --wait ${name}`,
      ...commandsFor(/\bimage:.*/.exec(block)?.[0] ?? ''),
      stop: `${start} down -v`,
    });
  }
  for (const file of paths.filter((each) => MAY_NAME_A_DATABASE.test(each))) {
    const urls = read(file).match(URL);
    if (urls) return suggest(file, commandsFor(urls.join()));
  }
  return undefined;
}
