compose: concat
probes:
  - name: triage
    focal: skills/triage/SKILL.md
    metrics:
      - { name: urgency, json: urgency, scale: [1, 5] }
      - { name: queue, json: queue, labels: [on-call, backlog] }
    cases:
      - { id: praise, input: 'Ticket: The new dashboard is lovely. Thank you!' }
      - { id: dark-mode, input: 'Ticket: Could you add a dark mode some day?' }
      - { id: blurry-logo, input: 'Ticket: Our logo looks blurry on PDF invoices.' }
      - { id: slow-search, input: 'Ticket: Search has taken ten seconds since Monday.' }
      - { id: csv-export, input: 'Ticket: CSV export fails in Safari. It works in Chrome.' }
      - { id: late-reminders, input: 'Ticket: Payment reminders go out a day late.' }
      - { id: double-email, input: 'Ticket: Two clients got the same invoice email twice.' }
      - { id: bank-sync, input: 'Ticket: Bank sync has stopped, so I type payments in.' }
      - { id: vat-rounding, input: 'Ticket: VAT is off by one cent on some invoices.' }
      - { id: locked-out, input: 'Ticket: One of our three accountants cannot log in.' }
      - { id: cannot-send, input: 'Ticket: The Send button gives an error on recurring invoices.' }
      - { id: data-gone, input: 'Ticket: All our invoices from March have disappeared.' }
      - { id: add-user, input: 'Ticket: How do I add a second user?' }
      - { id: footer-typo, input: 'Ticket: There is a typo in the page footer.' }
      - { id: site-down, input: 'Ticket: The whole site has been down for an hour.' }
      - { id: wrong-data, input: "Ticket: I can see another company's invoices." }
      - { id: card-declined, input: 'Ticket: Card payments fail for all our clients.' }
      - { id: date-format, input: 'Ticket: Dates are shown in the American order.' }
      - { id: app-crash, input: 'Ticket: The phone app crashes when I attach a photo.' }
      - { id: reset-spam, input: 'Ticket: The password reset email went to spam.' }
      - { id: report-totals, input: 'Ticket: The yearly report does not match our invoices.' }
      - { id: print-margin, input: 'Ticket: Printed invoices lose their right margin.' }
      - { id: charged-twice, input: 'Ticket: You charged us twice this month.' }
      - { id: logged-out, input: 'Ticket: I get logged out every few minutes.' }
