import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function c({metrics:o},{reply:t,values:p}){let{text:i,toolCalls:s=[],cutOff:l,refused:r,conversation:e}=t;return{values:Object.fromEntries(o.map(({name:a},m)=>[a,p[m]??null])),reply:i,toolCalls:s,cutOff:l,...r&&{refused:r},...e&&{conversation:e}}}export{c as a};
