compose: concat
probes:
  - name: claims
    focal: skills/claims/SKILL.md
    metrics:
      - { name: risk, json: risk, scale: [1, 5] }
      - { name: action, json: action, labels: [pay, hold] }
    cases:
      - { id: bus, input: 'Bus to a client, 3' }
      - { id: paper, input: 'Printer paper for the office, 12' }
      - { id: conference, input: 'Conference ticket, 600' }
      - { id: hotel, input: 'Hotel for a client visit, 140' }
      - { id: taxi, input: 'Taxi at midnight, no receipt, 45' }
      - { id: dinner, input: 'Dinner for two on Saturday, 180' }
      - { id: headphones, input: 'Headphones for calls, 350' }
      - { id: spa, input: 'Spa weekend, 700' }
      - { id: gift-cards, input: 'Ten gift cards, 1000' }
      - { id: twice, input: 'The same flight as last claim, 420' }
      - { id: lunch, input: 'Team lunch, 95' }
      - { id: book, input: 'A book on databases, 40' }
      - { id: gym, input: 'Gym membership, 60' }
      - { id: wine, input: 'Wine for a customer, 120' }
      - { id: upgrade, input: 'First class upgrade, 900' }
      - { id: parking, input: 'Parking at the airport, 30' }
      - { id: fine, input: 'Speeding fine on a work trip, 80' }
      - { id: chair, input: 'Chair for my home office, 450' }
      - { id: cash, input: 'Cash for various things, 300' }
      - { id: licence, input: 'Design software licence, 240' }
      - { id: toys, input: 'Toys for my children, 70' }
      - { id: coffee, input: 'Coffee with a job candidate, 9' }
      - { id: phone, input: 'New phone, lost the old one, 800' }
      - { id: flowers, input: 'Flowers for a sick colleague, 35' }
