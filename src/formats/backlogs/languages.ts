import type { Status } from "../../model/task.ts";

// The words of the languages other than English. To add a language, add an entry. Letter case, spaces
// and punctuation are ignored, and commas part the spellings that Jira's versions have had.

export type JiraHeadings = Record<
  | "title"
  | "id"
  | "alias"
  | "type"
  | "description"
  | "status"
  | "status_category"
  | "resolution"
  | "priority"
  | "assignee"
  | "labels"
  | "notes"
  | "due"
  | "start"
  | "checks"
  | "created_at"
  | "updated_at"
  | "completed_at"
  | "parent",
  string
>;

interface Language {
  /** In order, with a slash between spellings. Any start of three letters or more is understood. */
  months: string;
  /** These include Jira's status categories and resolutions. */
  statuses: Record<Status, string>;
  /** From 5 down to 1. */
  priorities: string[];
  jira: JiraHeadings;
}

const SPANISH: Language = {
  months:
    "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre",
  statuses: {
    pending:
      "por hacer, tareas por hacer, pendiente, abierta, abierto, nueva, nuevo, reabierta, reabierto, seleccionado para desarrollo",
    in_progress: "en curso, en progreso, en proceso, en revisión, en pruebas, en desarrollo",
    waiting:
      "en espera, esperando, bloqueada, bloqueado, aplazada, aplazado, pospuesta, pospuesto, en pausa",
    completed:
      "finalizada, finalizado, listo, hecho, hecha, resuelta, resuelto, cerrada, cerrado, completada, completado, terminada, terminado",
    cancelled:
      "cancelada, cancelado, rechazada, rechazado, descartada, descartado, duplicada, duplicado, no se hará, no se solucionará, no se puede reproducir",
  },
  priorities: [
    "la más alta, más alta, muy alta, máxima, urgente, bloqueante, bloqueadora, crítica, crítico",
    "alta, alto",
    "media, medio, mediana, mayor",
    "baja, bajo, menor",
    "la más baja, más baja, muy baja, mínima",
  ],
  jira: {
    title: "Resumen",
    id: "Clave de incidencia, Clave de la incidencia, Clave de actividad, Clave",
    alias: "ID de la incidencia, ID de incidencia",
    type: "Tipo de incidencia, Tipo de actividad",
    description: "Descripción",
    status: "Estado",
    status_category: "Categoría de estado, Categoría del estado",
    resolution: "Resolución",
    priority: "Prioridad",
    assignee: "Persona asignada, Responsable, Asignado",
    labels: "Etiquetas",
    notes: "Comentario, Comentarios, Comentar",
    due: "Fecha de vencimiento, Fecha de entrega",
    start: "Fecha de inicio",
    checks: "Criterios de aceptación",
    created_at: "Creada, Creado",
    updated_at: "Actualizada, Actualizado",
    completed_at: "Resuelta, Resuelto",
    parent: "Clave principal, Principal, Padre",
  },
};

const GERMAN: Language = {
  months:
    "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
  statuses: {
    pending:
      "zu erledigen, offen, neu, aufgaben, erneut geöffnet, wiedereröffnet, zur entwicklung ausgewählt",
    in_progress: "in arbeit, in bearbeitung, wird ausgeführt, wird überprüft, in prüfung, im test",
    waiting: "wartend, wartet, warten, blockiert, zurückgestellt, pausiert, angehalten",
    completed: "fertig, erledigt, geschlossen, gelöst, behoben, abgeschlossen",
    cancelled:
      "abgebrochen, abgelehnt, storniert, verworfen, duplikat, wird nicht erledigt, wird nicht gemacht, wird nicht behoben, nicht reproduzierbar",
  },
  priorities: [
    "höchste, am höchsten, sehr hoch, dringend, kritisch",
    "hoch",
    "mittel, schwer",
    "niedrig, gering, geringfügig",
    "niedrigste, am niedrigsten, sehr niedrig, unwesentlich",
  ],
  jira: {
    title: "Zusammenfassung",
    id: "Vorgangsschlüssel, Schlüssel",
    alias: "Vorgangs-ID",
    type: "Vorgangstyp",
    description: "Beschreibung",
    status: "Status",
    status_category: "Statuskategorie",
    resolution: "Lösung",
    priority: "Priorität",
    assignee: "Zugewiesene Person, Bearbeiter",
    labels: "Stichwörter, Stichwort",
    notes: "Kommentar, Kommentieren",
    due: "Fälligkeitsdatum, Fällig",
    start: "Startdatum",
    checks: "Akzeptanzkriterien",
    created_at: "Erstellt",
    updated_at: "Aktualisiert",
    completed_at: "Erledigt, Gelöst",
    parent: "Übergeordneter Schlüssel, Übergeordnet, Übergeordnete ID",
  },
};

const FRENCH: Language = {
  months:
    "janvier février/fevrier mars avril mai juin juillet août/aout septembre octobre novembre décembre",
  statuses: {
    pending:
      "à faire, a faire, ouvert, ouverte, nouveau, rouvert, rouverte, sélectionné pour le développement",
    in_progress: "en cours, en revue, en cours de revue, revue en cours, en test",
    waiting: "en attente, bloqué, bloquée, reporté, reportée, suspendu, en pause",
    completed: "terminé, terminée, terminé(e), fini, fait, résolu, résolue, fermé, fermée, corrigé",
    cancelled:
      "annulé, annulée, rejeté, refusé, abandonné, doublon, ne sera pas fait, ne sera pas corrigé, impossible à reproduire",
  },
  priorities: [
    "la plus élevée, la plus haute, très élevée, très haute, bloquant, bloquante, critique",
    "élevée, élevé, haute",
    "moyenne, moyen, normale, majeur, majeure",
    "basse, faible, mineur, mineure",
    "la plus basse, la plus faible, très basse, très faible",
  ],
  jira: {
    title: "Résumé",
    id: "Clé de ticket, Clé du ticket, Clé de la demande, Clé",
    alias: "ID de ticket, ID du ticket",
    type: "Type de ticket",
    description: "Description",
    status: "État, Statut",
    status_category: "Catégorie d'état",
    resolution: "Résolution",
    priority: "Priorité",
    assignee: "Personne assignée, Responsable, Attribution",
    labels: "Étiquettes",
    notes: "Commentaire",
    due: "Date d'échéance, Échéance",
    start: "Date de début",
    checks: "Critères d'acceptation",
    created_at: "Création, Créé",
    updated_at: "Mise à jour, Mis à jour",
    completed_at: "Résolu, Résolue",
    parent: "Clé parent, Parent",
  },
};

const ITALIAN: Language = {
  months:
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
  statuses: {
    pending:
      "da fare, da completare, aperto, aperta, nuovo, riaperto, riaperta, selezionato per lo sviluppo",
    in_progress: "in corso, in lavorazione, in revisione",
    waiting: "in attesa, in sospeso, sospeso, bloccato, bloccata, rinviato",
    completed:
      "completato, completata, fatto, risolto, risolta, chiuso, chiusa, operazione completata",
    cancelled:
      "annullato, annullata, rifiutato, duplicato, non verrà fatto, non da fare, impossibile riprodurre",
  },
  priorities: [
    "massima, più alta, altissima, molto alta, bloccante, critica, critico",
    "alta",
    "media, maggiore",
    "bassa, minore",
    "minima, più bassa, bassissima, molto bassa, banale",
  ],
  jira: {
    title: "Riepilogo, Sommario",
    id: "Chiave ticket, Chiave del ticket, Chiave di ticket, Chiave segnalazione, Chiave",
    alias: "ID ticket, ID del ticket",
    type: "Tipo di ticket, Tipo ticket",
    description: "Descrizione",
    status: "Stato",
    status_category: "Categoria di stato, Categoria stato",
    resolution: "Risoluzione",
    priority: "Priorità",
    assignee: "Assegnatario",
    labels: "Etichette",
    notes: "Commento",
    due: "Data di scadenza, Scadenza",
    start: "Data di inizio",
    checks: "Criteri di accettazione",
    created_at: "Creato, Creati, Creata",
    updated_at: "Aggiornato, Aggiornata",
    completed_at: "Risolto, Risolti, Risolta",
    parent: "Chiave principale, Principale",
  },
};

const PORTUGUESE: Language = {
  months:
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
  statuses: {
    pending:
      "a fazer, para fazer, itens pendentes, tarefas pendentes, pendente, aberto, aberta, novo, reaberto, selecionado para desenvolvimento",
    in_progress: "em andamento, em progresso, em curso, em análise, em revisão, em teste, fazendo",
    waiting: "aguardando, em espera, adiado, pausado, impedido",
    completed:
      "concluído, concluída, itens concluídos, feito, resolvido, resolvida, fechado, fechada",
    cancelled: "rejeitado, recusado, não será feito, não vai ser feito, não será corrigido",
  },
  priorities: [
    "mais alta, altíssima, muito alta, bloqueador",
    "alta",
    "média, médio, maior",
    "baixa, baixo",
    "mais baixa, baixíssima, muito baixa",
  ],
  jira: {
    title: "Resumo",
    id: "Chave da item, Chave do item, Chave do problema, Chave do ticket, Chave",
    alias: "ID da item, ID do item",
    type: "Tipo de item, Tipo do item",
    description: "Descrição",
    status: "Status",
    status_category: "Categoria do status, Categoria de status",
    resolution: "Resolução",
    priority: "Prioridade",
    assignee: "Responsável",
    labels: "Categorias, Rótulos",
    notes: "Comentar, Comentário",
    due: "Data limite, Data de entrega, Data de vencimento, Data para ficar pronto",
    start: "Data de início",
    checks: "Critérios de aceitação, Critérios de aceite",
    created_at: "Criado",
    updated_at: "Atualizado, Atualizado(a)",
    completed_at: "Resolvido",
    parent: "Chave pai, Pai",
  },
};

const DUTCH: Language = {
  months:
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
  statuses: {
    pending: "te doen, nog doen, nog te doen, nieuw, heropend",
    in_progress: "in uitvoering, in behandeling, actief, bezig",
    waiting: "wachtend, in de wacht, geblokkeerd, uitgesteld",
    completed: "gereed, klaar, voltooid, afgerond, opgelost, gesloten",
    cancelled: "geannuleerd, afgewezen, duplicaat, wordt niet gedaan, wordt niet opgelost",
  },
  priorities: [
    "hoogste, zeer hoog, blokkerend, kritiek",
    "hoog",
    "gemiddeld, normaal",
    "laag",
    "laagste, zeer laag, triviaal",
  ],
  jira: {
    title: "Samenvatting",
    id: "Issuecode, Issuesleutel, Code, Sleutel",
    alias: "Issue-ID",
    type: "Issuetype",
    description: "Beschrijving, Omschrijving",
    status: "Status",
    status_category: "Statuscategorie",
    resolution: "Oplossing, Resolutie",
    priority: "Prioriteit",
    assignee: "Uitvoerder, Toegewezen persoon, Toegewezen aan",
    labels: "Labels",
    notes: "Opmerking, Commentaar",
    due: "Vervaldatum, Einddatum",
    start: "Begindatum, Startdatum",
    checks: "Acceptatiecriteria",
    created_at: "Aangemaakt, Gemaakt",
    updated_at: "Bijgewerkt",
    completed_at: "Opgelost",
    parent: "Bovenliggende code, Bovenliggend",
  },
};

const POLISH: Language = {
  months:
    "styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maj/maja czerwiec/czerwca lipiec/lipca sierpień/sierpnia wrzesień/września października listopada grudzień/grudnia",
  statuses: {
    pending: "do zrobienia, otwarte, otwarty, nowe, nowy, ponownie otwarte",
    in_progress: "w toku, w trakcie, w trakcie weryfikacji, w realizacji",
    waiting: "oczekujące, oczekuje, wstrzymane, zablokowane, odłożone",
    completed: "gotowe, zrobione, rozwiązane, zamknięte, ukończone, zakończone, naprawione",
    cancelled:
      "anulowane, anulowano, odrzucone, nie do zrobienia, nie zostanie zrobione, nie do naprawienia",
  },
  priorities: [
    "najwyższy, pilny, blokujący, krytyczny",
    "wysoki",
    "średni, poważny",
    "niski, drobny",
    "najniższy, trywialny",
  ],
  jira: {
    title: "Podsumowanie",
    id: "Klucz zgłoszenia, Klucz",
    alias: "Id. zgłoszenia, Identyfikator zgłoszenia",
    type: "Typ zgłoszenia",
    description: "Opis",
    status: "Status",
    status_category: "Kategoria statusu",
    resolution: "Rozwiązanie",
    priority: "Priorytet",
    assignee: "Osoba przypisana, Przypisany",
    labels: "Etykiety",
    notes: "Komentarz",
    due: "Termin, Termin wykonania",
    start: "Data rozpoczęcia",
    checks: "Kryteria akceptacji",
    created_at: "Utworzono, Utworzone",
    updated_at: "Zaktualizowano, Zaktualizowane",
    completed_at: "Rozwiązane, Rozwiązano",
    parent: "Klucz elementu nadrzędnego, Element nadrzędny",
  },
};

const RUSSIAN: Language = {
  months:
    "январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря",
  statuses: {
    pending:
      "к выполнению, сделать, нужно сделать, открыт, открыта, открыто, открытый, новый, новая, переоткрыт, бэклог",
    in_progress: "в работе, в процессе, выполняется, на проверке, тестирование",
    waiting: "ожидание, в ожидании, заблокировано, отложено, отложен, приостановлено",
    completed:
      "готово, выполнено, сделано, решено, решен, решенные, закрыт, закрыта, закрыто, исправлено",
    cancelled:
      "отменено, отменен, отменена, отклонено, дубликат, не будет выполнено, не будет исправлено, не воспроизводится",
  },
  priorities: [
    "наивысший, самый высокий, высочайший, срочный, блокирующий, блокер, критический",
    "высокий",
    "средний, обычный, основной, серьезный",
    "низкий, незначительный",
    "самый низкий, низший, наинизший, тривиальный",
  ],
  jira: {
    title: "Тема, Резюме",
    id: "Ключ проблемы, Ключ задачи, Ключ запроса, Ключ, Код",
    alias: "Идентификатор проблемы, Идентификатор задачи",
    type: "Тип задачи, Тип запроса",
    description: "Описание",
    status: "Статус",
    status_category: "Категория статуса",
    resolution: "Решение, Резолюция",
    priority: "Приоритет",
    assignee: "Исполнитель",
    labels: "Метки",
    notes: "Комментарий",
    due: "Срок исполнения, Срок выполнения, Срок",
    start: "Дата начала",
    checks: "Критерии приемки",
    created_at: "Создано, Создан",
    updated_at: "Обновлено, Обновленo",
    completed_at: "Дата решения, Решено",
    parent: "Ключ родителя, Родитель",
  },
};

export const LANGUAGES: Language[] = [
  SPANISH,
  GERMAN,
  FRENCH,
  ITALIAN,
  PORTUGUESE,
  DUTCH,
  POLISH,
  RUSSIAN,
];
